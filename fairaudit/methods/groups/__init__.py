"""Groups treated worse: association rules, filtered by regression."""
