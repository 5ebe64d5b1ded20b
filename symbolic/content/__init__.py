"""What a node holds: terms, named number and category columns, and a vector."""
