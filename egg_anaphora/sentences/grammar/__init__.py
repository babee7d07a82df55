"""The lexicon, word order and glosses of a language whose words are unbroken stretches."""

from .induction import induce_grammar
from .model import Example, Form, Grammar, Piece
from .rendering import FORMATS, render, render_example, render_examples

__all__ = [
    "FORMATS",
    "Example",
    "Form",
    "Grammar",
    "Piece",
    "induce_grammar",
    "render",
    "render_example",
    "render_examples",
]
