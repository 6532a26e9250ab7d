"""The like-for-like gap: its two models, the estimate and its verdict, and the checks on it."""
