"""Getting engines and models."""
