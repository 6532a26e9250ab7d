"""Blocks as HTML, as a PDF and as a workbook."""
