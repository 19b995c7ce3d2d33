"""What we know of Claude Code: its settings, its rules for files, and how it comes to run us."""
