# A control: as many edges, through the same class filter, to random partners.
kind: random
