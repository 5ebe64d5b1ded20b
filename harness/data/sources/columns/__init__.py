"""What the columns of a table mean: numbers, dates, categories, text, the split and the edges."""
