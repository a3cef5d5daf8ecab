"""Hooks, hook managers and the doctor."""
