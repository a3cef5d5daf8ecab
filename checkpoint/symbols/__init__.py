"""Bytes in, symbols and their changes out; no I/O."""
