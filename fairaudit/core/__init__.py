"""What every layer may use: errors, limits, progress, notes, cells of people, and small array helpers."""
