"""Out-of-fold probabilities, on plain arrays."""
