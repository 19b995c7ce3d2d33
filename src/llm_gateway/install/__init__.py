"""Gets the engine and the models, and registers the server with Claude Code."""
