"""What `analyse` and a run's summary show a person: the answer, its evidence, then the method."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from ..display.tables import Cell, Number, Table, console, format_cell, printable
from ..registry import MEASURES, Result
from ..roles import Link
from .measures.anaphora import PAPER_NAMES, link_tests
from .measures.repeats.decision import LEVEL, LinkTest
from .measures.repeats.evidence import Evidence, Pair, Utterance
from .measures.wording import as_sentence, link_in_words, listed, spelt
from .verdict import LinkAnswer, judge

_MAX_WORDS = 15  # shown one by one
# The tables of these leave out empty rows, or give the reason themselves.
_NOT_EXPLAINED = "anaphora", "links", "accuracy", "signal_length", "predictive_", "reference"


def print_analysis(source: str, result: Result) -> None:
    """Print an analysis. Users' text is never read as markup."""
    out = console()
    for number, part in enumerate(filter(None, _parts(source, result))):
        if number:
            out.print()
        out.print(part, soft_wrap=isinstance(part, Text))


def result_tables(result: Result) -> Iterator[Table]:
    """The tables of every measure that a result has. Those of the method come last."""
    shows = [(m.place, m.show) for m in MEASURES.all().values() if m.show and m.name in result]
    shows += [(0, _users_table), (21, _run_tables)]
    for _, show in sorted(shows, key=lambda pair: pair[0]):
        yield from filter(None, show(result))


def _parts(source: str, result: Result) -> Iterator[RenderableType]:
    answer, tests = judge(result), link_tests(result)
    evidence = {link: result["evidence"][PAPER_NAMES.get(link, link)] for link in tests}
    if "people" in result:
        yield Text(printable(result["people"]["summary"]), "bold")
    yield Text(printable(result.get("summary", answer.sentence)), "bold")
    for link, one in answer.links.items():
        if one.kind == answer.kind and evidence[link]["minimal_pairs"]:
            yield _pairs_table("For example", evidence[link]["minimal_pairs"][:1], one)
            break
    size = f": {result['n_rows']:,} rows" if "n_rows" in result else ""
    yield Text(printable(source + size))
    yield from (printable(f"Note: {note}") for note in result.get("notes", []))
    for link, one in answer.links.items():
        yield from _link_parts(link, one, tests[link], evidence[link])
    yield from result_tables(result)
    yield missing_values(result)


def _link_parts(
    link: Link, answer: LinkAnswer, test: LinkTest, evidence: Evidence
) -> Iterator[RenderableType]:
    name = PAPER_NAMES[link].title() if link in PAPER_NAMES else link
    yield Text(printable(f"{name}: {test['verdict']}"), "bold")
    yield printable(answer.sentence)
    if test["verdict"] == "inconclusive":
        yield as_sentence(test["reason"])
    if test["p_value"] is None or (test["p_value"] > LEVEL and not answer.device):
        return
    yield _forms_table(test, evidence)
    if evidence["minimal_pairs"]:
        table = _pairs_table("Minimal pairs", evidence["minimal_pairs"], answer)
        table.caption = _changes(link, evidence)
        yield table
    yield _words_table(evidence)


def _forms_table(test: LinkTest, evidence: Evidence) -> Table:
    rows = []
    for one in evidence["anaphors"]:
        words = f"{one['n_referents']} of {test['n_referents']}"
        if one["n_referents"] < test["n_referents"]:
            words += f": {', '.join(one['words'])}"
        shares = {"In repeats": one["coverage"], "In other signals": one["elsewhere"]}
        rows.append({"Form": spelt(one["form"]), **shares, "Words that take it": words})
    title = "Forms" if test["verdict"] == "overt" else "Unconfirmed forms"
    return Table(title, rows, formats=".0%")


def _pairs_table(title: str, pairs: list[Pair], answer: LinkAnswer) -> Table:
    """Only what the answer calls a form or a gap is put in brackets."""
    rows, caption = [], ""
    for pair in pairs:
        other, repeat = (spelt(pair[side]["signal"]) for side in ("other", "repeat"))
        if pair["span"] and answer.device:
            symbols, (start, stop) = pair["repeat"]["signal"], pair["span"]
            repeat = spelt([*symbols[:start], f"[{spelt(symbols[start:stop])}]", *symbols[stop:]])
            caption = "Brackets mark what stands for the repeated word."
        rows.append({"Sentence": _words(pair["other"]), "Signal": other})
        rows.append({"Sentence": _words(pair["repeat"]), "Signal": repeat})
    return Table(title, rows, caption)


def _words(utterance: Utterance) -> str:
    """Such as "(Ada sees Bo) Ada calls Cy", with the context in parentheses."""
    words, n_known = utterance["meaning"], utterance["n_known"]
    told = " ".join(words[n_known:])
    return f"({' '.join(words[:n_known])}) {told}" if n_known else told


def _changes(link: Link, evidence: Evidence) -> str:
    text = f"A minimal pair is two sentences that differ only in having {link_in_words(link)}."
    shares = {
        "lacks a stretch of symbols": evidence["deletions"] or 0,
        "has a form in the place of a stretch of symbols": evidence["substitutions"] or 0,
    }
    for change, share in shares.items():
        if share >= 0.01:
            text += f" In {share:.0%} of {evidence['n_pairs']:,} pairs the repeat just {change}."
    return text


def _words_table(evidence: Evidence) -> Table:
    rows = [
        {
            "Word": word,
            "Repeats": row["n_repeats"],
            "With a form": row["shared_form"] if evidence["anaphors"] else None,
            "Without the word": row["word_missing"],
            "Symbols saved": row["shortening"],
        }
        for word, row in list(evidence["by_word"].items())[:_MAX_WORDS]
    ]
    formats = {"With a form": ".0%", "Without the word": ".0%", "Symbols saved": ".2f"}
    caption = "The commonest words; --json has all." if len(evidence["by_word"]) > len(rows) else ""
    return Table("Word by word", rows, caption, formats)


def _users_table(result: Result) -> Iterator[Table]:
    """A run keeps its plugins' values, which are shown by name if no plugin is loaded."""

    def rows(title: str, value: Result | float | None, spec: str) -> Iterator[dict[str, Cell]]:
        if isinstance(value, dict):
            for key, part in value.items():
                yield from rows(f"{title}: {key}", part, spec)
        else:
            number = None if value is None else Number(value, format_cell(value, spec))
            yield {"Measure": title, "Value": number}

    found: list[dict[str, Cell]] = []
    for name, value in result.get("measures", {}).items():
        one = MEASURES.all().get(name)
        found += rows(one.title if one else name, value, one.format if one else ".3f")
    yield Table("Your measures", found)


def _run_tables(result: Result) -> Iterator[Table]:
    """What training itself recorded."""
    if stories := result.get("stories"):
        row = {"Clauses right": stories["accuracy"], "Stories wholly right": stories["flawless"]}
        caption = "Stories of ten clauses, in which the listener goes by its own earlier guesses."
        yield Table("Whole stories", [row], caption, ".1%")
    if "epochs_to_perfect" in result:
        epochs = result["epochs_to_perfect"] or "never"
        yield Table("Learning", [{"First epoch with the whole test split right": epochs}])


def missing_values(result: Result) -> str:
    """Why values are missing, once for each reason."""
    by_reason: dict[str, dict[str, None]] = {}
    for path, why in result.get("reasons", {}).items():
        key, *parts = path.split(".")
        if not key.startswith(_NOT_EXPLAINED):
            by_reason.setdefault(why, {})[parts[0] if key == "measures" else key] = None
    lines = [printable(f"  {listed(list(keys))}: {why}") for why, keys in by_reason.items()]
    return "\n".join(["Some values are missing:", *lines]) if lines else ""
