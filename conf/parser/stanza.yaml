# The paper's dependency parser. Its models download on first use.
name: stanza
