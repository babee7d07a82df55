"""Tell whether a language has anaphora, and measure it."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .analysis.measurement import analyse_language, with_reasons
from .analysis.printing import print_analysis
from .config.flags import Parser
from .errors import InputError, command
from .files import write_atomically
from .languages.corpus import Language, read_language
from .languages.exports import csar_corpus, elcc_corpus
from .storage.folder import RunFolder
from .world.roles import GROUPS, ROLES

_EXPORTS: dict[str, Callable[[Language], str]] = {
    "export_elcc": elcc_corpus,
    "export_csar": csar_corpus,
}
_DEFAULT_TOP = 100


@command
def main(params: list[str]) -> None:
    options = _parser().parse_args(params)
    run = RunFolder(options.path) if options.path.is_dir() else None
    config, recorded = (run.read_config(), _recorded_measures(run)) if run else ({}, {})
    source = run.language_path if run else options.path
    exports = _planned_exports(options, source)

    language = read_language(
        source,
        eos=options.eos,
        symbol_separator="space" if run else options.symbol_separator,
        keep_case=options.keep_case,
    )
    top = options.uniqueness_top
    if top is None:
        top = config.get("uniqueness_top", _DEFAULT_TOP)
    result = with_reasons(analyse_language(language, options.random_seed, top or None) | recorded)
    if run and isinstance(warnings := run.read_result().get("warnings"), list):
        result["notes"] += [f"The run ended with a warning: {warning}." for warning in warnings]
    if config.get("false_pairing"):
        result["notes"].append(
            "This is a run in the control world. The verdicts here are for true repeats; those "
            "for its false pairs are under false_pairs in result.json, and in report."
        )

    for path, export in exports.items():
        write_atomically(path, export(language))
        print(f"wrote {path}", file=sys.stderr)
    if options.json:
        print(json.dumps(result, indent=2, allow_nan=False))
    else:
        print_analysis(str(options.path), result)


def _parser() -> Parser:
    parser = Parser(prog="python -m egg_anaphora.analyse", description=__doc__)
    add = parser.add_argument
    add(
        "path",
        type=Path,
        metavar="PATH",
        help="a run folder, or a CSV or .xlsx table with subj1, verb1, subj2, verb2 and signal",
    )
    add("--json", action="store_true", help="print one JSON object instead of the summary")
    add(
        "--random_seed",
        "--seed",
        type=_count,
        default=0,
        metavar="N",
        help="for samples and false pairings (default: 0)",
    )
    add(
        "--uniqueness_top",
        type=_count,
        metavar="N",
        help=f"n-grams that uniqueness keeps; 0 for all (default: the run's, or {_DEFAULT_TOP})",
    )
    add(
        "--eos",
        metavar="TOKEN",
        help="the symbol that ends a signal, or none (default: 0 among integers, <eos> and <pad>)",
    )
    add(
        "--symbol_separator",
        metavar="TEXT",
        help="what stands between symbols: space, none (one symbol a character) or any text "
        "(default: recognise spaces, commas and lists)",
    )
    add("--keep_case", action="store_true", help="read Ann and ann as different words")
    add("--export_elcc", type=Path, metavar="FILE", help="write an ELCC/XferBench corpus")
    add("--export_csar", type=Path, metavar="FILE", help="write a CSAR corpus")
    add("--overwrite", action="store_true", help="let an export replace an existing file")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def _recorded_measures(run: RunFolder) -> dict[str, Any]:
    """What only the run's own agents could measure."""
    result = run.read_result()
    keys = ("predictive_ambiguity", "epochs_to_perfect", "train_loss")
    recorded = {key: result[key] for key in keys if key in result}
    try:
        json.dumps(recorded, allow_nan=False)
        numbers = [recorded.get("epochs_to_perfect")]
        if "predictive_ambiguity" in recorded:
            numbers += [recorded[keys[0]][group][role] for group in GROUPS for role in ROLES]
        sum(number or 0 for number in numbers)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{run.result_path} is damaged; restore it, or analyse {run.language_path}"
        ) from error
    return recorded


def _planned_exports(
    options: argparse.Namespace, source: Path
) -> dict[Path, Callable[[Language], str]]:
    """Where each export goes, checked before any work is done."""
    planned: dict[Path, Callable[[Language], str]] = {}
    for flag, export in _EXPORTS.items():
        if (path := getattr(options, flag)) is None:
            continue
        if path.resolve() in [other.resolve() for other in (source, *planned)]:
            raise InputError(f"--{flag} {path} is the input or the other export; name another file")
        if not path.parent.is_dir() or (path.exists() and not path.is_file()):
            raise InputError(f"--{flag} {path} is not a file in an existing folder; name one")
        if path.exists() and not options.overwrite:
            raise InputError(f"--{flag} {path} exists; name another file, or add --overwrite")
        planned[path] = export
    return planned


if __name__ == "__main__":
    main(sys.argv[1:])
