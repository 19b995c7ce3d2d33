"""The models that have a name: the catalog, `models.toml`, and what a GGUF's header tells."""
