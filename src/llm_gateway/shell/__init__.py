"""Runs a command, and holds its output back."""
