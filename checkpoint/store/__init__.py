"""The stored formats and the one writer."""
