"""The llama-server program: finding it, its abilities, its flags, and the hardware under it."""
