"""A SQLite cache that is a function of history and notes."""
