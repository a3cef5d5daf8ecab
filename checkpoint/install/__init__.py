"""Hooks, hook managers and the doctor."""

#: A file in the tool's folder: what the first capture tells someone who never ran `checkpoint install`.
GREETING = "greeting"
