"""The public Python interface: `Audit`, and the findings that it returns."""
