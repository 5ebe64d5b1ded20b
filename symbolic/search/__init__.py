"""Each term's most similar terms."""
