"""Running an audit, drawing its conclusion, and keeping a user's audits."""
