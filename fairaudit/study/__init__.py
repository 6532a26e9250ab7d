"""The question, and the arrays prepared from a table to answer it."""
