"""A grammar sketch as plain text, Markdown or LaTeX. Users' words and symbols stay text."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rich.cells import cell_len

from ...display.tables import latex_text, markdown_text, printable
from ..measures.wording import spelt
from .induction import MAX_LENGTH, MIN_USES
from .model import Example, Form, Grammar, Treatment

KINDS = {
    "compositional": "Signals are made of words.",
    "partly compositional": "Words have forms, but these do not tell the whole signal.",
    "fusional": "Similar meanings have similar signals, but words have no forms of their own.",
    "holistic": "Similar meanings do not have similar signals, so there is no lexicon.",
    "uninformative": "Every meaning has the same signal.",
    "undetermined": f"A sketch needs {MIN_USES} training meanings for each word of a role, with "
    f"signals of up to {MAX_LENGTH} symbols, and some meanings to hold out.",
}
_STRATEGIES = {"word": "the word again", "pronoun": "a pronoun", "gap": "a gap"}
_STRATEGIES |= {"marked": "the word's own form for repeats", "unexplained": "unexplained"}
LEGEND = {
    "pronoun": "PRO is a pronoun for the role after it.",
    "gap": "GAP is a gap for the role after it.",
    "marked": "REP is a word's own form for repeats.",
    "particle": "PTCL is a particle.",
    "unexplained": "? marks unexplained symbols.",
}
_LATEX_SYMBOLS = 10  # in one column of a gloss, so that it fits on a line

Table = list[list[str]]


def render(grammar: Grammar, to: str = "text") -> str:
    """The whole sketch, in one of FORMATS."""
    style = FORMATS[to]
    lines = [f"Grammar: {grammar.kind}. {KINDS[grammar.kind]}"]
    if grammar.slots:
        unordered = ""
        if grammar.free_order:
            unordered = f" ({grammar.coverage_in_any_order:.1%} in some order)"
        lines.append(
            f"Of {grammar.n_held_out:,} held-out signals, it predicts {grammar.coverage:.1%} "
            f"exactly{unordered}, and glosses {grammar.glossed:.1%} of the symbols "
            f"({grammar.glossed_by_chance:.1%} if given the wrong meanings)."
        )
    if grammar.order:
        order = " ".join(grammar.order)
        if grammar.free_order:
            order = f"free, and a word's symbols may stand apart. On average, {order}"
        lines.append(f"Word order: {order}.")
    blocks = [style.paragraph(line) for line in lines]
    if lexicon := _lexicon(grammar):
        blocks += [style.heading("Lexicon"), *map(style.table, lexicon)]
    repeats = [_repeat(*pair) for pair in grammar.links.items() if grammar.slots]
    for title, items in (("Repeats", repeats), ("Oddities", grammar.oddities)):
        if items:
            blocks += [style.heading(title), style.items(list(items))]
    if grammar.examples:
        blocks += [style.heading("Examples"), *(render_example(e, to) for e in grammar.examples)]
        kinds = {piece.kind for example in grammar.examples for piece in example.pieces}
        if legend := " ".join(text for kind, text in LEGEND.items() if kind in kinds):
            blocks.append(style.paragraph(legend))
    return "\n\n".join(blocks)


def render_example(example: Example, to: str = "text") -> str:
    """An interlinear gloss: the symbols, what each stretch means, and the sentence."""
    columns = [(spelt(piece.symbols), piece.gloss) for piece in example.pieces] or [("∅", "")]
    sentence = f"‘{example.sentence}’"
    if example.context:
        sentence += f", after ‘{example.context}’"
    if example.link:
        sentence += f" ({example.link})"
    return FORMATS[to].gloss([list(line) for line in zip(*columns, strict=True)], sentence)


def _lexicon(grammar: Grammar) -> list[Table]:
    """For each kind of word, a table of words by roles."""
    tables, kinds, known = [], grammar.language.roles.kinds, grammar.lexicon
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


def _repeat(link: str, treatment: Treatment) -> str:
    shares = [f"{_STRATEGIES[kind]} {n:.0%}" for kind, n in treatment.shares.items() if n >= 0.005]
    text = f"{link}: {treatment.role} is {', '.join(shares)}."
    everyone = {word for form in treatment.forms for word in form.words}
    for form in treatment.forms:
        if form.kind == "pronoun":
            some = len(form.words) < 0.8 * len(everyone)
            takers = ", ".join(form.words) if some else f"{len(form.words)} words"
            text += f" In its place stands {spelt(form.symbols)} ({form.share:.0%}), for {takers}."
    return text


def _plain_table(table: Table) -> str:
    table = [[printable(cell) for cell in row] for row in table]
    widths = [max(map(cell_len, column)) + 3 for column in zip(*table, strict=True)]
    padded = ([c + " " * (w - cell_len(c)) for c, w in zip(r, widths, strict=True)] for r in table)
    return "\n".join(f"  {''.join(row)}".rstrip() for row in padded)


def _markdown(text: str) -> str:
    """Running text could also begin a heading or a list, or become a link."""
    text = re.sub(r"[#@]|:(?=\S)|(?<=www)\.|^[-+]", r"\\\g<0>", markdown_text(text))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", text)


def _markdown_table(table: Table) -> str:
    head, *rows = (f"| {' | '.join(map(_markdown, row))} |" for row in table)
    return "\n".join([head, "|---" * len(table[0]) + "|", *rows])


def _latex(text: str) -> str:
    """Two hyphens or quotes are kept apart, or they would be set as one sign."""
    return "{}".join(map(latex_text, re.split(r"(?<=[-`'!?])(?=[-`'])", text)))


def _latex_paragraph(text: str) -> str:
    return rf"{{\raggedright {text}\par}}"


def _latex_lexicon(table: Table) -> str:
    """As in a dictionary, since a tabular can break neither a line nor a page."""
    (_, *roles), *rows = ([_latex(cell) for cell in row] for row in table)
    entries = []
    for word, *cells in rows:
        senses = (rf"\textit{{{role}}}~{cell}" for role, cell in zip(roles, cells, strict=True))
        entries.append(_latex_paragraph(rf"\hangindent2em \textbf{{{word}}} {'; '.join(senses)}"))
    return "\n".join([*entries, r"\medskip"])


def _latex_gloss(table: Table, sentence: str) -> str:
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
    table: Callable[[Table], str]
    gloss: Callable[[Table, str], str]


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
