"""The comparisons of an audit, tested under one family-wise error rate."""
