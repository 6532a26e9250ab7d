"""One module for each result: what it computes, and how it reads."""
