"""The comparisons of an audit, on one error budget."""
