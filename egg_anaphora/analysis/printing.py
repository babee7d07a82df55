"""What `analyse` shows a person."""

import io
import sys
from collections.abc import Iterator
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ..measures.anaphora import LEVEL, MIN_EFFECT
from .measurement import PAPER_NAMES
from .proofs import caveat_of, proof_tables

UNITS = {
    "shared_form": "of repeats have a shared form",
    "word_missing": "of repeats lack the word",
    "shortening": "symbols fewer per repeat",
}
_MAX_WORDS = 15  # shown one by one
_COMPOSITIONALITY = {
    "topsim": "topographic similarity",
    "topsim_unpadded": "the same without padding",
    "posdis": "positional disentanglement",
    "bosdis": "bag-of-symbols disentanglement",
}


def print_analysis(source: str, result: dict[str, Any]) -> None:
    """Print the result of `analyse_language`. Users' text is never read as markup."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack the words' letters
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(printable(f"{source}: {result['n_rows']:,} rows"), style="bold", soft_wrap=True)
    for note in result["notes"]:
        console.print(printable(f"Note: {note}"))
    for link, test in result["links"].items():
        console.print()
        name = PAPER_NAMES.get(link, link)
        title = name if "=" in name else name.title()
        for part in _link(title, test, result["evidence"][name], caveat_of(result, link)):
            console.print(part)
    rule = f"p <= {LEVEL}, an effect of {MIN_EFFECT} or more, and a word that is not told again"
    console.print(f"\nA verdict needs {rule}." if result["links"] else "No role repeats another.")
    for table in (*proof_tables(result), *_tables(result)):
        console.print()
        console.print(table)
    if reasons := _reasons(result):
        console.print("\nA dash is an undefined value:\n" + "\n".join(reasons))


def _link(
    name: str, test: dict[str, Any], evidence: dict[str, Any], caveat: str
) -> Iterator[RenderableType]:
    headline = Text(f"{name}: {test['verdict']}{caveat}", style="bold")
    if test["p_value"] is not None:
        size = f"{_number(test['effect'], 2)} {UNITS[test['statistic']]}"
        headline.append(f"  (p = {test['p_value']:.3f}; effect {size})", style="not bold")
    yield headline
    yield f"{test['reason'][0].upper()}{test['reason'][1:]}."
    if evidence["anaphors"]:
        heading = "candidate anaphor" if test["verdict"] == "overt" else "unconfirmed candidate"
        table = _table(None, heading, "of repeats", "of others", "specificity", "words")
        table.columns[-1].justify = "left"
        for one in evidence["anaphors"]:
            table.add_row(
                printable(" ".join(one["form"])),
                f"{one['coverage']:.0%}",
                f"{one['elsewhere']:.0%}",
                f"{one['specificity']:.2f}",
                f"{one['n_referents']} of {test['n_referents']}"
                + printable(f": {', '.join(one['words'])}")
                * (one["n_referents"] < test["n_referents"]),
            )
        yield ""
        yield table
    if evidence["by_word"] and test["p_value"] <= LEVEL:
        table = _table(None, "word", "repeats", "shared form", "shortening", "word missing")
        for word, row in list(evidence["by_word"].items())[:_MAX_WORDS]:
            effects = (
                _number(row[key], 2) for key in ("shared_form", "shortening", "word_missing")
            )
            table.add_row(printable(word), f"{row['n_repeats']:,}", *effects)
        if len(evidence["by_word"]) > _MAX_WORDS:
            table.caption = "The commonest words; --json has all."
        yield ""
        yield table
    if evidence["minimal_pairs"]:
        yield (
            f"\nOf {evidence['n_pairs']:,} minimal pairs, {evidence['deletions']:.0%} only delete "
            f"a stretch, and {evidence['substitutions']:.0%} only replace one by a listed form.\n"
        )
        table = _table(None, "typical pair", "signal, [form] or [] for a gap", align="left")
        for number, pair in enumerate(evidence["minimal_pairs"]):
            if number:
                table.add_row()
            for sentence, span in ((pair["other"], None), (pair["repeat"], pair["span"])):
                table.add_row(printable(" ".join(sentence["meaning"])), _marked(sentence, span))
        yield table


def _marked(sentence: dict[str, list[str]], span: list[int] | None) -> Text:
    symbols = [printable(symbol) for symbol in sentence["signal"]]
    if span is None:
        return Text(" ".join(symbols) or "(empty)")
    start, stop = span
    mark = Text(f"[{' '.join(symbols[start:stop])}]", style="bold magenta")
    return Text(" ").join([*map(Text, symbols[:start]), mark, *map(Text, symbols[stop:])])


def _tables(result: dict[str, Any]) -> Iterator[Table]:
    rows = "training split" if result["measured_on"] == "train" else "all rows"
    headings = "repeats", "control: false pairings", "at the control's size"
    table = _table(f"Signal uniqueness ({rows})", "", *headings)
    for name, value in result["signal_uniqueness"].items():
        mean, sd = result["uniqueness_control"][name], result["uniqueness_control_sd"][name]
        control = "-" if mean is None else f"{_number(mean)} (sd {sd:.3f})"
        matched = _number(result["uniqueness_at_control_size"][name])
        table.add_row(name, _number(value), control, matched)
    yield table

    accuracy = result.get("accuracy_by_group", {})
    title = f"Signal length ({rows})" + (" and accuracy" if accuracy else "")
    table = _table(title, "", "length", *accuracy)
    for group, length in result["signal_length"].items():
        shares = ("-" if of[group] is None else f"{of[group]:.1%}" for of in accuracy.values())
        table.add_row(group, _number(length, 2), *shares)
    yield table

    if ambiguity := result.get("predictive_ambiguity"):
        table = _table(f"Predictive ambiguity in nats ({rows})", "", *ambiguity["all"])
        for group, by_role in ambiguity.items():
            table.add_row(group, *(_number(by_role[role]) for role in ambiguity["all"]))
        yield table

    table = _table("Compositionality (all rows)", "", "value")
    for key, name in _COMPOSITIONALITY.items():
        table.add_row(name, _number(result["compositionality"][key]))
    yield table

    if "epochs_to_perfect" in result:
        table = _table("Learning", "", "value")
        table.add_row("epochs to 100% on the test split", _number(result["epochs_to_perfect"], 0))
        yield table


def _reasons(result: dict[str, Any]) -> list[str]:
    """One line for each measure that has a dash in the tables."""
    hidden = ("anaphora", "links", "accuracy", "signal_length_by_split", "uniqueness_control_sd")
    by_measure = {path.split(".")[0]: why for path, why in result["reasons"].items()}
    return [f"  {key}: {why}" for key, why in by_measure.items() if key not in hidden]


def _table(title: str | None, first: str, *headings: str, align: Any = "right") -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, title_justify="left", title_style="bold")
    table.title, table.min_width = title, len(title or "")
    table.add_column(first, overflow="fold")
    for heading in headings:
        table.add_column(heading, justify=align, overflow="fold")
    return table


def _number(value: float | None, digits: int = 3) -> str:
    return "-" if value is None else f"{round(value, digits) + 0.0:.{digits}f}"


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that none can act on the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
