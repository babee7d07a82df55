"""The lexicon, word order and glosses of a language whose words are unbroken stretches."""
