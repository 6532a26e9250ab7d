"""Interpret cells as numbers, dates, ranges and categories, applying the user's corrections."""
