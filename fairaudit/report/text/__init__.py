"""Wording that several parts share, and the headline."""
