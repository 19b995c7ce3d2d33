"""A scripted working day, replayed through the real Claude Code with and without the gateway."""
