"""Follow-up analyses: at which stage a gap arises, since when, and what another cut-off would have done."""
