"""How our own files are kept: replaced whole, migrated, or remembered as a cache."""
