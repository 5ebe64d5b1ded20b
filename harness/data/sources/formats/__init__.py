"""The formats of a table. Each is read as columns of text."""
