"""A result in the terminal: the answer, each measure's tables, and why any value is missing."""

from collections.abc import Iterable

from rich.console import RenderableType
from rich.text import Text

from ..registry import Result
from ..runs.measuring import MEASURES, stored_results
from ..runs.results import flat, from_json
from .tables import Number, Row, Table, console, format_cell, printable
from .wording import listed

ROWS = {  # by the values of `measures_on`
    "all": "all, not only held out",
    "test": "held out",
    "results": "those of the results it takes",
}
GENERATION = {  # the heading and format of each of a generation's keys in result.json
    "accuracy": ("Test accuracy", ".1%"),
    "length": ("Signal length", ".2f"),
    "topsim_unpadded": ("Topographic similarity", ".3f"),
    "coverage": ("Predicted by a grammar", ".1%"),
    "pronoun": ("Pronouns", ".1%"),
    "zero": ("Zeros", ".1%"),
    "inherited": ("Said as the parents did", ".1%"),
}


def print_analysis(
    source: str,
    result: Result,
    opening: Iterable[RenderableType],
    evidence: Iterable[RenderableType] = (),
) -> None:
    """The `opening` has the answer. Users' text is never read as markup."""
    size = f": {result['n_rows']:,} rows" if "n_rows" in result else ""
    notes = [printable(f"Note: {note}") for note in result.get("notes", [])]
    parts = [*opening, Text(printable(source + size)), *notes, *evidence, *result_tables(result)]
    out = console()
    for number, part in enumerate(filter(None, [*parts, missing_values(result)])):
        if number:
            out.print()
        out.print(part, soft_wrap=isinstance(part, Text))


def bold(text: str) -> Text:
    return Text(printable(text), "bold")


def result_tables(result: Result) -> list[Table]:
    """The tables of every measure that a result has. Those of the method come last."""
    tables = [_users_table(result), _learning_table(result), _generations_table(result)]
    tables += [table for found in stored_results(result) for table in found.tables()]
    return [table for table in tables if table]


def missing_values(result: Result) -> str:
    """Why values are missing, once for each reason."""
    explained = [found.to_json() for found in stored_results(result) if found.explains_nulls]
    by_reason: dict[str, dict[str, None]] = {}
    for path, why in result.get("reasons", {}).items():
        key, *parts = path.split(".")
        if not any(key in keys for keys in explained):
            by_reason.setdefault(why, {})[parts[0] if key == "measures" else key] = None
    lines = [printable(f"  {listed(list(keys))}: {why}") for why, keys in by_reason.items()]
    return "\n".join(["Some values are missing:", *lines]) if lines else ""


def _users_table(result: Result) -> Table:
    """A run keeps its plugins' values, which are shown by name if no plugin is loaded."""
    rows: list[Row] = []
    for name, values in result.get("measures", {}).items():
        one, split = MEASURES.all().get(name), result.get("measures_on", {}).get(name, "all")
        for title, value in flat({one.title if one else name: values}, ": ").items():
            value = from_json(float | int | None, value, f"measures/{title}")
            text = format_cell(value, one.format if one else ".3f")
            number = None if value is None else Number(value, text)
            rows.append({"Measure": title, "Value": number, "Rows": ROWS[split]})
    return Table("Your measures", rows)


def _generations_table(result: Result) -> Table:
    rows = [
        {"Generation": n} | {heading: one.get(key) for key, (heading, _) in GENERATION.items()}
        for n, one in enumerate(result.get("generations", []), 1)
    ]
    return Table("Generations", rows, formats=dict(GENERATION.values()))


def _learning_table(result: Result) -> Table:
    epoch = from_json(int | None, result.get("epochs_to_perfect"), "epochs_to_perfect")
    row = {"First epoch with the whole test split right": epoch or "never"}
    return Table("Learning", [row] if "epochs_to_perfect" in result else [])
