# Stemmed content words, each run nested under its last word. Needs no model.
name: phrases
