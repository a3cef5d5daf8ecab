"""What writes: hook events, notes, imports, rewrites and sync."""
