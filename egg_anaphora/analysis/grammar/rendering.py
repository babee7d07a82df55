"""A grammar sketch as plain text, Markdown or LaTeX. Users' words and symbols stay text."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rich.cells import cell_len

from ...tables import printable
from .induction import MAX_LENGTH, MIN_USES
from .model import Example, Form, Grammar, Symbols, Treatment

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
_LATEX = {c: "\\" + c for c in "&%$#_{}"} | {c: f"{{{c}}}" for c in "[]*-`'"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "∅": r"$\emptyset$"}

Table = list[list[str]]


def render(grammar: Grammar, to: str = "text") -> str:
    """The whole sketch, in one of FORMATS."""
    style = FORMATS[to]
    lines = [f"Grammar: {grammar.kind}. {KINDS[grammar.kind]}"]
    if grammar.slots:
        unordered = f" ({grammar.coverage_in_any_order:.1%} in some order)" * grammar.free_order
        lines.append(
            f"Of {grammar.n_held_out:,} held-out signals, it predicts {grammar.coverage:.1%} "
            f"exactly{unordered}, and glosses {grammar.glossed:.1%} of the symbols "
            f"({grammar.glossed_by_chance:.1%} if given the wrong meanings)."
        )
    if grammar.order:
        free = "free, and a word's symbols may stand apart. On average, " * grammar.free_order
        lines.append(f"Word order: {free}{' '.join(grammar.order)}.")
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
    columns = [(_spelt(piece.symbols), piece.gloss) for piece in example.pieces] or [("∅", "")]
    sentence = f"‘{example.sentence}’" + (f", after ‘{example.context}’" * bool(example.context))
    sentence += f" ({example.link})" * bool(example.link)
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
        return _spelt(forms[0].symbols)
    return ", ".join(f"{_spelt(form.symbols)} ({form.share:.0%})" for form in forms[:2]) or "?"


def _repeat(link: str, treatment: Treatment) -> str:
    shares = [f"{_STRATEGIES[kind]} {n:.0%}" for kind, n in treatment.shares.items() if n >= 0.005]
    text = f"{link}: {treatment.role} is {', '.join(shares)}."
    everyone = {word for form in treatment.forms for word in form.words}
    for form in treatment.forms:
        if form.kind == "pronoun":
            some = len(form.words) < 0.8 * len(everyone)
            takers = ", ".join(form.words) if some else f"{len(form.words)} words"
            text += f" Pronoun {_spelt(form.symbols)} ({form.share:.0%}) serves {takers}."
    return text


def _spelt(symbols: Symbols) -> str:
    return " ".join(symbols) or "∅"


def _plain_table(table: Table) -> str:
    table = [[printable(cell) for cell in row] for row in table]
    widths = [max(map(cell_len, column)) + 3 for column in zip(*table, strict=True)]
    padded = ([c + " " * (w - cell_len(c)) for c, w in zip(r, widths, strict=True)] for r in table)
    return "\n".join(f"  {''.join(row)}".rstrip() for row in padded)


def _markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>|&~$#@]|:(?=\S)|(?<=www)\.|^[-+]", r"\\\g<0>", printable(text))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", text)


def _markdown_table(table: Table) -> str:
    head, *rows = (f"| {' | '.join(map(_markdown, row))} |" for row in table)
    return "\n".join([head, "|---" * len(table[0]) + "|", *rows])


def _latex(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


def _latex_table(table: Table, rule: str = r"\hline", last: str = "") -> str:
    head, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in table)
    opening = rf"\noindent\begin{{tabular}}{{{'l' * len(table[0])}}}"
    return "\n".join(filter(None, [opening, head, rule, *rows, r"\end{tabular}" + last]))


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
        _latex,
        r"\subsubsection*{{{}}}".format,
        lambda items: "\n".join(
            [r"\begin{itemize}", *(rf"\item {_latex(item)}" for item in items), r"\end{itemize}"]
        ),
        lambda table: _latex_table(table, last=r"\medskip"),
        lambda table, sentence: _latex_table(
            table, "", rf"\\ \hspace*{{6pt}}{_latex(sentence)}\medskip"
        ),
    ),
}
