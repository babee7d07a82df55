"""Many languages side by side: people's, or the generations of a run."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..display.tables import Cell, Table, console
from ..errors import InputError
from ..language import Language
from ..registry import Result
from ..runs.folder import RunFolder, report_as_damaged
from .analysis import analyse_language
from .measures.mantel import Mantel, mantel
from .measures.transmission import expressivity, transmission_error
from .readers.groups import Groups
from .subject import SUBJECT

_HEADINGS = dict(n_rows="Rows", expressivity="Signals", signal_length="Length")
_HEADINGS |= dict(mantel_r="r", mantel_z="z", mantel_p="p", transmission_error="Error")


class Chain(NamedTuple):
    generations: list[str]
    results: list[Result]


def analyse_groups(read: Groups, seed: int, top: int | None) -> list[Result]:
    """The usual keys for each language, with `group` and, in a chain, `transmission_error`."""
    languages = [group.language for group in read.groups]
    results = [
        {"group": values, **analyse_language(language, seed, top), **_size(language)}
        for values, language in read.groups
    ]
    for chain in read.chains:
        _add_transmission([results[at] for at in chain], [languages[at] for at in chain])
    return results


def chains_of(read: Groups, results: list[Result]) -> list[Chain]:
    chains = [[results[at] for at in chain] for chain in read.chains]
    return [Chain([one["group"][read.generation] for one in chain], chain) for chain in chains]


def chain_of_run(run: RunFolder, seed: int) -> Chain:
    """Each generation's own result.json, with the measures that people's chains have."""
    if (count := run.read_config().get("generations", 1)) == 1:
        raise InputError(f"{run.path} has one generation; name a run of play --generations")
    numbers, languages, results = range(1, count + 1), [], []
    for number in numbers:
        folder = run.generation(number)
        result, language = folder.read_result(), SUBJECT.read_table(folder)
        with report_as_damaged(folder.result_path):
            recorded = result | {"reasons": dict(result["reasons"])}
        test = mantel(language, seed)
        values = test._asdict() if test else dict.fromkeys(Mantel._fields)
        recorded["compositionality"] = {"mantel": values}
        recorded |= expressivity(language).to_json() | _size(language)
        results.append({"group": {"generation": str(number)}, **recorded})
        languages.append(language)
    _add_transmission(results, languages)
    return Chain(list(map(str, numbers)), results)


def _size(language: Language) -> Result:
    n_meanings = len(np.unique(language.meanings, axis=0))
    return {"n_rows": len(language.meanings), "n_meanings": n_meanings}


def _add_transmission(results: list[Result], languages: list[Language]) -> None:
    errors = [None, *itertools.starmap(transmission_error, itertools.pairwise(languages))]
    for result, error in zip(results, errors, strict=True):
        result["transmission_error"] = error
        if error is None:
            result["reasons"]["transmission_error"] = "no generation before it has its meanings"


def print_groups(results: Sequence[Result]) -> None:
    """A row for each language, with headings short enough for a terminal."""
    rows = [{_HEADINGS.get(key, key): cell for key, cell in _row(one).items()} for one in results]
    caption = (
        "Signals counts the different ones (expressivity), and Length is their mean. Mantel's r "
        "says how far similar meanings have similar signals; z and p compare it with chance."
    )
    if any("transmission_error" in result for result in results):
        caption += " Error is the share of a signal that changed in transmission."
    console().print(Table("Languages", rows, caption, {"Length": ".2f", "z": ".1f"}))
    if any(map(_findings, results)):
        console().print("", Table("Findings", [one["group"] | _findings(one) for one in results]))


def groups_csv(results: Sequence[Result]) -> str:
    return Table("Languages", [_row(one) | _findings(one) for one in results]).to_csv()


def _row(result: Result) -> dict[str, Cell]:
    row: dict[str, Cell] = {
        name: int(value) if re.fullmatch("0|[1-9][0-9]{0,8}", value) else value
        for name, value in result["group"].items()
    }
    row |= {key: result[key] for key in ("n_rows", "expressivity")}
    row["signal_length"] = result["signal_length"]["all"]
    row |= {f"mantel_{key}": x for key, x in result["compositionality"]["mantel"].items()}
    row["transmission_error"] = result.get("transmission_error")
    return row


def _findings(result: Result) -> dict[str, Cell]:
    """Each link's verdict, and the user's own measures."""
    row = {link: test["verdict"] for link, test in result["links"].items()}
    own = result.get("measures", {}).items()
    return row | {name: value for name, value in own if not isinstance(value, dict)}
