"""The tests that tell an anaphor from a memorised form: wug words, swaps and whole stories."""

from collections import Counter
from collections.abc import Iterable, Iterator

from .collect import FinishedRun
from .conditions import Condition
from .formats import Cell, Row, Table, number
from .statistics import interval

MIN_FORM_SHARE = 0.9  # of a link's repeats have an overt form
MAX_STRAY_SHARE = 0.1  # and less than this share of other signals do
MIN_FOLLOWS = 0.9  # of swapped antecedents

_FIGURES = {  # each column's place in result.json, and how it reads
    "New mentions right": ("wug/{}/new/accuracy", ".1%"),
    "Repeats right": ("wug/{}/repeats/accuracy", ".1%"),
    "Wug repeats right": ("wug/{}/wug/accuracy", ".1%"),
    "Symbols saved": ("wug/{}/saving", ".2f"),
    "Follows a swap": ("swap/{}/follows", ".1%"),
    "Follows with no repeat": ("swap/{}/without_repeat", ".1%"),
}
_SPECS = {column: spec for column, (_, spec) in _FIGURES.items()}
_SAMPLES = dict(wug="wug repeats", repeats="other repeats", new="new mentions")


def passes_both(run: FinishedRun, link: str) -> bool:
    """Whether the link's marking serves wug words, and its reading follows a swap."""
    follows = run.numbers.get(f"swap/{link}/follows", 0)
    return run.texts.get(f"wug/{link}/verdict") == "passes" and follows >= MIN_FOLLOWS


def has_pronoun(run: FinishedRun, link: str) -> bool:
    """Whether it passes both tests with an overt form of its own."""
    marked, stray = (run.numbers.get(f"wug/{link}/{of}/form_share") for of in ("repeats", "others"))
    if marked is None or stray is None:
        return False
    return marked >= MIN_FORM_SHARE and stray < MAX_STRAY_SHARE and passes_both(run, link)


def tested_links(conditions: Iterable[Condition]) -> Iterator[tuple[Condition, str]]:
    for condition in conditions:
        for link in condition.roles.links.values():
            if condition.has(f"wug/{link}/") or condition.has(f"swap/{link}/"):
                yield condition, link


def tally(words: Iterable[str | None]) -> str | None:
    """Such as "2 elided, 1 none"."""
    counts = Counter(filter(None, words)).most_common()
    return ", ".join(f"{n} {word}" for word, n in counts) or None


def proofs_table(conditions: list[Condition]) -> Table:
    rows = []
    for c, link in tested_links(conditions):
        figures = map(interval, zip(*(_figures(run, link) for run in c.runs), strict=True))
        had_both = c.has(f"wug/{link}/") and c.has(f"swap/{link}/")
        pronouns = sum(has_pronoun(run, link) for run in c.runs) if had_both else None
        rows.append(Row([c.label, link, len(c.runs), *figures, pronouns]))
    caption = (
        "On held-out meanings. Wug words were never repeated in training; symbols saved is how "
        "much shorter a signal that repeats one is than a signal with no repeat. A swap keeps the "
        "signal and changes the antecedent that the listener knows. An overt pronoun is a form, or "
        f"a few, in at least {MIN_FORM_SHARE:.0%} of the link's repeats and under "
        f"{MAX_STRAY_SHARE:.0%} of other signals, which passes the wug test and follows at least "
        f"{MIN_FOLLOWS:.0%} of swaps."
    )
    columns = ["Condition", "Link", "Seeds", *_FIGURES, "Seeds with an overt pronoun"]
    return Table("proofs", "The wug test and the swap test", caption, columns, rows, _SPECS)


def wug_table(conditions: list[Condition]) -> Table:
    keys = {f"Length of {name}": f"{group}/length" for group, name in _SAMPLES.items()}
    specs = dict.fromkeys(keys, ".2f")
    for group, name in [*_SAMPLES.items()][:2] + [("others", "other signals")]:
        keys[f"Form in {name}"], specs[f"Form in {name}"] = f"{group}/form_share", ".0%"
    rows = []
    for c, link in tested_links(conditions):
        verdicts = tally(run.texts.get(f"wug/{link}/verdict") for run in c.runs)
        figures = (c.interval(f"wug/{link}/{key}") for key in keys.values())
        rows.append(Row([c.label, link, len(c.runs), verdicts, *figures]))
    caption = (
        "Lengths are in symbols, and a form is one of the few runs of symbols that best mark the "
        "link. A seed passes if wug words are marked at least half as much as other repeats, and "
        "understood about as often. Unmarked: no repeat is shorter or has a form of its own."
    )
    columns = ["Condition", "Link", "Seeds", "Wug test", *keys]
    return Table("wug", "How wug words are repeated", caption, columns, rows, specs)


def proofs_by_seed(conditions: list[Condition]) -> Table:
    rows = []
    for c, link in tested_links(conditions):
        for run in c.runs:
            cells: list[Cell] = [c.label, link, run.seed_cell, run.texts.get(f"wug/{link}/verdict")]
            cells += map(number, _figures(run, link), _SPECS.values())
            shares = (run.numbers.get(f"wug/{link}/{g}/form_share") for g in ("repeats", "others"))
            cells += [run.forms(link), *(number(share, ".0%") for share in shares)]
            rows.append(Row([*cells, "yes" if has_pronoun(run, link) else "no"]))
    forms = ["Forms", "In repeats", "In other signals", "Overt pronoun"]
    return Table(
        "proofs_by_seed",
        "Both tests in each seed",
        "In a form, # is the start or the end of the signal.",
        ["Condition", "Link", "Seed", "Wug test", *_FIGURES, *forms],
        rows,
    )


def stories_table(conditions: list[Condition]) -> Table:
    rows = []
    for c in conditions:
        if c.has("stories/"):
            ends = zip(*(_ends(run.series("stories/by_clause")) for run in c.runs), strict=True)
            whole = c.interval("stories/accuracy"), c.interval("stories/flawless")
            rows.append(Row([c.label, len(c.runs), *whole, *map(interval, ends)]))
    return Table(
        "stories",
        "Whole stories",
        "Stories of ten clauses, in which the listener's context is its own earlier guesses.",
        ["Condition", "Seeds", "Clauses right", "Flawless stories", "First clause", "Last clause"],
        rows,
        ".1%",
    )


def _ends(values: list[float]) -> tuple[float | None, float | None]:
    return (values[0], values[-1]) if values else (None, None)


def _figures(run: FinishedRun, link: str) -> list[float | None]:
    values = [run.numbers.get(key.format(link)) for key, _ in _FIGURES.values()]
    if f"wug/{link}/verdict" not in run.texts:  # without wug words, the groups have the first two
        name = next(name for name, one in run.roles.links.items() if one == link)
        groups = "non_redundant", f"redundant_{name}"
        values[:2] = (run.numbers.get(f"accuracy_by_group/test/{group}") for group in groups)
    return values
