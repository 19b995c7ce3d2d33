"""Users' files: which may be touched, which a path names, and how their bytes become text."""
