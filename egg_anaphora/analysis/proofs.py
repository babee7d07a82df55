"""The wug test, the swap test and whole stories, as a run's summary and `analyse` show them."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich import box
from rich.table import Table

from ..measures.wug import MIN_ACCURACY


def caveat_of(result: Mapping[str, Any], link: str) -> str:
    """What has to stand beside a link's verdict, which is about the signals alone."""
    if result.get("wug", {}).get(link, {}).get("verdict") == "fails":
        return ", but fails the wug test"
    shares = [share for share in result.get("accuracy", {}).values() if share is not None]
    return ", but most signals are misunderstood" * (max(shares, default=1) < MIN_ACCURACY)


def proof_tables(result: Mapping[str, Any]) -> Iterator[Table]:
    for link, test in result.get("wug", {}).items():
        forms = ", ".join(" ".join(form) for form in test["forms"])
        table = _table(f"Wug test of {link}: {test['verdict']}", "", "length", "accuracy")
        table.caption = f"{test['reason'].capitalize()}." + " # is a signal's edge." * (
            "#" in forms
        )
        if forms:
            table.add_column("has " + repr(forms)[1:-1], justify="right")
        names = dict(wug="wug words, repeated", repeats="other repeats", new="new mentions")
        for group, name in names.items():
            length, *shares = (test[group][key] for key in ("length", "accuracy", "form_share"))
            table.add_row(name, _shown(length, ".2f"), *map(_shown, shares[: 1 + bool(forms)]))
        yield table
    if swap := result.get("swap"):
        table = _table(
            "Swap test: the reading follows another antecedent", "", "repeats", "no repeat"
        )
        for link, test in swap.items():
            table.add_row(link, _shown(test["follows"]), _shown(test["without_repeat"]))
        yield table
    if stories := result.get("stories"):
        table = _table("Stories of ten clauses, on the listener's own guesses", "", "right")
        table.add_row("clauses", _shown(stories["accuracy"]))
        table.add_row("whole stories", _shown(stories["flawless"]))
        yield table


def _table(title: str, first: str, *headings: str) -> Table:
    table = Table(first, box=box.SIMPLE_HEAD, show_edge=False, title=title, min_width=60)
    table.title_justify, table.caption_justify, table.title_style = "left", "left", "bold"
    for heading in headings:
        table.add_column(heading, justify="right")
    return table


def _shown(value: float | None, spec: str = ".1%") -> str:
    return "-" if value is None else format(value, spec)
