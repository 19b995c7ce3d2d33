"""Counts, timings and savings of every request, in SQLite. Never a prompt, an answer or a file's contents."""
