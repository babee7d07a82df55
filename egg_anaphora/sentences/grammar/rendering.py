"""A grammar sketch as plain text, Markdown or LaTeX. Users' words and symbols stay text."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from rich.cells import cell_len

from ...display.tables import latex_text, markdown_text, printable
from ...display.wording import spelt
from .induction import MAX_LENGTH, MIN_USES
from .model import Example, Form, Grammar, Repeats

NO_LEXICON = {
    "unsegmented": "There is no lexicon or gloss, since signals do not split into one unbroken "
    "stretch for each word, in one order.",
    "undetermined": f"There is no lexicon or gloss, since that needs {MIN_USES} training meanings "
    f"for each word of a role, signals of up to {MAX_LENGTH} symbols, and meanings to hold out.",
}
_STRATEGIES = {"word": "the word again", "pronoun": "a pronoun", "gap": "a gap"}
_STRATEGIES |= {"marked": "a form that only one word takes", "unexplained": "unexplained"}
_LEGEND = {
    "pronoun": "PRO is a pronoun for the role after it.",
    "gap": "GAP is a gap for the role after it.",
    "marked": "REP repeats the role after it, in a form that only one word takes.",
    "particle": "PTCL is a particle.",
}
_N_EXAMPLES = 4
_LATEX_SYMBOLS = 10  # in one column of a gloss, so that it fits on a line

Cells = list[list[str]]


def summary(grammar: Grammar) -> str:
    """One sentence: how well the lexicon holds, or why there is none."""
    return NO_LEXICON.get(grammar.kind) or (
        f"Of {grammar.n_held_out:,} held-out signals, {grammar.glossed:.1%} are made of their "
        f"words' forms, and the grammar predicts {grammar.coverage:.1%} exactly."
    )


def legend(examples: Iterable[Example]) -> str:
    """What the abbreviations in these glosses mean."""
    kinds = {piece.kind for example in examples for piece in example.pieces}
    return " ".join(text for kind, text in _LEGEND.items() if kind in kinds)


def render(grammar: Grammar, to: str = "text") -> str:
    """The whole sketch, in one of FORMATS."""
    style = FORMATS[to]
    if not grammar.lexicon:
        return style.paragraph(summary(grammar))
    blocks = [
        style.paragraph(f"Grammar: {grammar.kind}. {summary(grammar)}"),
        style.paragraph(f"Word order: {' '.join(grammar.order)}."),
        style.heading("Lexicon"),
        *map(style.table, _lexicon(grammar)),
    ]
    repeats = [_repeat(*pair) for pair in grammar.links.items()]
    for title, items in (("Repeats", repeats), ("Oddities", grammar.oddities)):
        if items:
            blocks += [style.heading(title), style.items(items)]
    blocks += [style.heading("Examples"), *(render_example(e, to) for e in grammar.examples)]
    if abbreviations := legend(grammar.examples):
        blocks.append(style.paragraph(abbreviations))
    return "\n\n".join(blocks)


def render_examples(grammar: Grammar) -> str:
    """A few glossed sentences as plain text, or the sentence that says why there are none."""
    return "\n\n".join(map(render_example, grammar.examples[:_N_EXAMPLES])) or summary(grammar)


def render_example(example: Example, to: str = "text") -> str:
    """An interlinear gloss: the symbols, what each stretch means, and the sentence."""
    columns = [(spelt(piece.symbols), piece.gloss) for piece in example.pieces]
    sentence = f"‘{example.sentence}’"
    if example.context:
        sentence += f", after ‘{example.context}’"
    if example.link:
        sentence += f" ({example.link})"
    return FORMATS[to].gloss([list(line) for line in zip(*columns, strict=True)], sentence)


def _lexicon(grammar: Grammar) -> list[Cells]:
    """For each kind of word, a table of words by roles."""
    tables, kinds, known = [], grammar.roles.kinds, grammar.lexicon
    for kind in dict.fromkeys(kinds[role] for role in kinds if role in known):
        roles = {role: known[role] for role in kinds if role in known and kinds[role] == kind}
        words = sorted({word for words in roles.values() for word in words})
        cells = [[_forms(lexicon.get(word, ())) for lexicon in roles.values()] for word in words]
        tables.append([["", *roles], *([w, *row] for w, row in zip(words, cells, strict=True))])
    return tables


def _forms(forms: tuple[Form, ...]) -> str:
    """The two commonest, with their shares unless there is hardly another."""
    if forms and forms[0].share >= 0.95:
        return spelt(forms[0].symbols)
    return ", ".join(f"{spelt(form.symbols)} ({form.share:.0%})" for form in forms[:2]) or "?"


def _repeat(link: str, repeats: Repeats) -> str:
    shares = [f"{_STRATEGIES[kind]} {n:.0%}" for kind, n in repeats.shares.items() if n >= 0.005]
    text = f"{link}: {repeats.role} is {', '.join(shares)}."
    everyone = {word for form in repeats.forms for word in form.words}
    for form in repeats.forms:
        if form.kind == "pronoun":
            some = len(form.words) < 0.8 * len(everyone)
            takers = ", ".join(form.words) if some else f"{len(form.words)} words"
            text += f" In its place stands {spelt(form.symbols)} ({form.share:.0%}), for {takers}."
    return text


def _plain_table(table: Cells) -> str:
    table = [[printable(cell) for cell in row] for row in table]
    widths = [max(map(cell_len, column)) + 3 for column in zip(*table, strict=True)]
    padded = ([c + " " * (w - cell_len(c)) for c, w in zip(r, widths, strict=True)] for r in table)
    return "\n".join(f"  {''.join(row)}".rstrip() for row in padded)


def _markdown(text: str) -> str:
    """Running text could also begin a heading or a list, or become a link."""
    text = re.sub(r"[#@]|:(?=\S)|(?<=www)\.|^[-+]", r"\\\g<0>", markdown_text(text))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", text)


def _markdown_table(table: Cells) -> str:
    head, *rows = (f"| {' | '.join(map(_markdown, row))} |" for row in table)
    return "\n".join([head, "|---" * len(table[0]) + "|", *rows])


def _latex(text: str) -> str:
    """Two hyphens or quotes are kept apart, or they would be set as one sign."""
    return "{}".join(map(latex_text, re.split(r"(?<=[-`'!?])(?=[-`'])", text)))


def _latex_paragraph(text: str) -> str:
    return rf"{{\raggedright {text}\par}}"


def _latex_lexicon(table: Cells) -> str:
    """As in a dictionary, since a tabular can break neither a line nor a page."""
    (_, *roles), *rows = ([_latex(cell) for cell in row] for row in table)
    entries = []
    for word, *cells in rows:
        senses = (rf"\textit{{{role}}}~{cell}" for role, cell in zip(roles, cells, strict=True))
        entries.append(_latex_paragraph(rf"\hangindent2em \textbf{{{word}}} {'; '.join(senses)}"))
    return "\n".join([*entries, r"\medskip"])


def _latex_gloss(table: Cells, sentence: str) -> str:
    """Each column is a box of its own, so that a long gloss goes on in the next line."""
    boxes = []
    for said, gloss in zip(*table, strict=True):
        symbols = said.split(" ")
        for start in range(0, len(symbols), _LATEX_SYMBOLS):
            lines = _latex(" ".join(symbols[start : start + _LATEX_SYMBOLS])), _latex(gloss)
            boxes.append(
                r"\begin{tabular}[t]{@{}l@{\quad}}" + r"\\ ".join(lines) + r"\end{tabular}"
            )
    return _latex_paragraph("\n".join([*boxes, rf"\\* {_latex(sentence)}"])) + r"\medskip"


class _Style(NamedTuple):
    paragraph: Callable[[str], str]
    heading: Callable[[str], str]
    items: Callable[[list[str]], str]
    table: Callable[[Cells], str]
    gloss: Callable[[Cells, str], str]


FORMATS = {
    "text": _Style(
        printable,
        str,
        lambda items: "\n".join(f"  {printable(item)}" for item in items),
        _plain_table,
        lambda table, sentence: f"{_plain_table(table)}\n  {printable(sentence)}",
    ),
    "markdown": _Style(
        _markdown,
        "### {}".format,
        lambda items: "\n".join(f"- {_markdown(item)}" for item in items),
        _markdown_table,
        lambda table, sentence: f"{_markdown_table(table)}\n\n{_markdown(sentence)}",
    ),
    "latex": _Style(
        lambda text: _latex_paragraph(_latex(text)),
        r"\subsubsection*{{{}}}".format,
        lambda items: "\n".join(
            [
                r"\begin{itemize}\raggedright",
                *(rf"\item {_latex(item)}" for item in items),
                r"\end{itemize}",
            ]
        ),
        _latex_lexicon,
        _latex_gloss,
    ),
}
