"""A file that the model writes from an instruction and other files, whole or in parts."""
