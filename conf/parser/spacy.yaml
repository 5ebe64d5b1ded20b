# A faster dependency parser. Needs termvote[spacy] and a pipeline, such as en_core_web_sm.
name: spacy
