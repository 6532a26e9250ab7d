"""What an auditor is asked next: at which stage, since when, and what another cut-off would have done."""
