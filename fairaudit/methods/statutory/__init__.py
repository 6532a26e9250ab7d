"""Figures as a law defines them."""
