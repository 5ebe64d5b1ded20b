"""A labelled graph as the voters take it."""
