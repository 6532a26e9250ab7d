"""Files in and out. Cells stay as they were written; `Columns` says what they mean."""
