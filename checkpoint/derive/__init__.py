"""From a commit to its checkpoint, and from a target to its symbols."""
