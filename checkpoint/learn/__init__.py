"""Evidence, guards, audit, metrics and the report."""
