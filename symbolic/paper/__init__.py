"""The voter of Tarau (2022)."""
