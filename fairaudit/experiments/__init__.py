"""The papers' generators, scenarios and grading, and the samples."""
