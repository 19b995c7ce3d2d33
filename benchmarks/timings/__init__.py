"""How long every command and tool takes."""
