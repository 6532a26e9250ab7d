"""The four repairs, and how to judge them."""
