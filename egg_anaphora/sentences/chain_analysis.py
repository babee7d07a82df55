"""Many languages side by side: people's, or the generations of a run."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from ..display.tables import Cell, Table, console
from ..errors import InputError
from ..language import Language
from ..registry import Result
from ..runs.folder import RunFolder, report_as_damaged
from .analysis import analyse_language
from .measures.mantel import mantel
from .measures.transmission import expressivity, transmission_error
from .readers.groups import Groups
from .subject import SUBJECT

_HEADINGS = dict(n_rows="Rows", expressivity="Signals", signal_length="Length")
_HEADINGS |= dict(mantel_r="r", mantel_z="z", mantel_p="p", transmission_error="Error")

Chain = dict[str, Result]  # by generation, from the first


def analyse_groups(read: Groups, seed: int, top: int | None) -> list[Result]:
    """The usual keys for each language, with `group` and, in a chain, `transmission_error`."""
    results = [
        {"group": values, **analyse_language(language, seed, top), **_size(language)}
        for values, language in read.groups
    ]
    for chain in read.chains:
        languages = [read.groups[at].language for at in chain.values()]
        _add_transmission([results[at] for at in chain.values()], languages)
    return results


def chain_of_run(run: RunFolder, seed: int) -> Chain:
    """Each generation's own result.json, with the measures that people's chains have."""
    if (count := run.read_config().get("generations", 1)) == 1:
        raise InputError(f"{run.path} has one generation; name a run of play --generations")
    chain, languages = {}, []
    for number in range(1, count + 1):
        folder = run.generation(number)
        result, language = folder.read_result(), SUBJECT.read_table(folder)
        with report_as_damaged(folder.result_path):
            recorded = result | {"reasons": dict(result["reasons"])}
        recorded["compositionality"] = {"mantel": mantel(language, seed)}
        recorded |= expressivity(language).to_json() | _size(language)
        chain[str(number)] = {"group": {"generation": str(number)}, **recorded}
        languages.append(language)
    _add_transmission(list(chain.values()), languages)
    return chain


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
