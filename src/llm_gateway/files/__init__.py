"""Users' files: which may be touched, which a path names, and what in them is secret."""
