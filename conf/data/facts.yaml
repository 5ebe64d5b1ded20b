# A .pro or .pro.gz file of at/5 facts.
source: facts
path: null
