"""The bytes of a user's file, as text or as rows."""
