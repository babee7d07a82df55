"""A grammar sketch of a language, and glosses of its signals. induction.py gives the method."""

from .induction import induce_grammar
from .model import Example, Form, Grammar, Piece, Treatment
from .rendering import FORMATS, render, render_example

__all__ = [
    "FORMATS",
    "Example",
    "Form",
    "Grammar",
    "Piece",
    "Treatment",
    "induce_grammar",
    "render",
    "render_example",
]
