"""Sentences, figures, tables and the report: shared by the pages and the command line."""
