"""Out-of-fold probabilities and means, on plain arrays."""
