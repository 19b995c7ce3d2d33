"""Asking a model: lease and retry, the HTTP client, reasoning, and other people's servers."""
