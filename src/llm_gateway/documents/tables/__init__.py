"""Tables as people really save them, read row by row with their values unchanged, and written out again."""
