"""Figures that take no context into account: rates, means, impact ratios and error rates."""
