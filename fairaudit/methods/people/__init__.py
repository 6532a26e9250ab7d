"""Scores for each protected person: sequential coarsened exact matching, nearest neighbours, and their chance level."""
