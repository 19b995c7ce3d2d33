"""A log's message patterns: its lines cut into words, judged, gathered and shown."""
