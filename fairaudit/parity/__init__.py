"""Overall gaps: rates, ratios, error rates, the like-for-like gap, and stand-ins."""
