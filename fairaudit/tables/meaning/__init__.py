"""From cells to values: numbers, dates, ranges and categories, under the mends."""
