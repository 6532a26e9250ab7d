"""Results as blocks of words, tables and charts, and the files that are made of them."""
