"""Glossed sentences of each condition, from a grammar sketch of its lowest seed."""

from dataclasses import dataclass
from typing import NamedTuple

from ..analysis.grammar import FORMATS, Example, induce_grammar, render_example
from ..analysis.grammar.rendering import KINDS, LEGEND
from ..world.language import Language
from .collect import FinishedRun
from .conditions import Condition
from .examples import Spoken


class Sketch(NamedTuple):
    label: str
    text: str
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class Glosses:
    sketches: list[Sketch]
    name = "glosses"
    title = "Glossed sentences"

    @property
    def caption(self) -> str:
        kinds = {p.kind for sketch in self.sketches for e in sketch.examples for p in e.pieces}
        legend = [text for kind, text in LEGEND.items() if kind in kinds]
        chosen = "The sentences are those that the sketch explains best: its scores say more."
        return " ".join([*[chosen] * bool(kinds), *legend])

    def render(self, to: str) -> str:
        """As Markdown or LaTeX."""
        style, blocks = FORMATS[to], []
        for label, text, examples in self.sketches:
            heading = style.paragraph(f"{label}, {text}")
            blocks.append(heading.replace("α", r"$\alpha$") if to == "latex" else heading)
            blocks += [render_example(example, to) for example in examples]
        return "\n\n".join([*blocks, style.paragraph(self.caption)]) + "\n"


def gloss(languages: list[Spoken]) -> Glosses | None:
    sketches = [_sketch(*one) for one in languages]
    return Glosses(sketches) if sketches else None


def _sketch(condition: Condition, run: FinishedRun, language: Language) -> Sketch:
    grammar = induce_grammar(language)
    text = f"seed {run.seed}: {grammar.kind}. {KINDS[grammar.kind]}"
    if grammar.examples:
        text += (
            f" The sketch predicts {grammar.coverage:.0%} of held-out signals exactly, and glosses "
            f"{grammar.glossed:.0%} of their symbols ({grammar.glossed_by_chance:.0%} by chance)."
        )
    for name, link in run.roles.links.items():
        text += f" The link {link} fails the wug test." * run.fails_wug(name)
    return Sketch(condition.label, text, grammar.examples)
