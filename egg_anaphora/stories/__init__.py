"""Stories told one mention at a time, and the choice of a name, a pronoun or a zero."""
