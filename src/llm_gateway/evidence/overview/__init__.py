"""What is in a file, found by counting: a log's patterns, code's definitions, headings, changes and fields."""
