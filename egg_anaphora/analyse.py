"""Tell whether a language has anaphora, and measure it."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .analysis.grammar import FORMATS, induce_grammar, render
from .analysis.measurement import ambiguity_of, analyse, analyse_language, recorded_measures
from .analysis.printing import print_analysis
from .config.parsing import Parser
from .errors import InputError, command
from .files import user_path, write_atomically
from .languages.columns import with_context
from .languages.exports import csar_corpus, elcc_corpus
from .languages.interactions import load_interaction, unpack_interaction
from .languages.reading import Reading
from .languages.responses import EMPTY_SIGNALS
from .languages.sentences import read_language
from .measures.uniqueness import TOP
from .registry import Result
from .storage.folder import RunFolder, blaming
from .world.language import Language

Export = Callable[[Language], str]

_EXPORTS: dict[str, Export] = {"export_elcc": elcc_corpus, "export_csar": csar_corpus}
_FOR_TABLES = "symbol_separator", "empty_signal", "encoding"
_FOR_SENTENCES = *_FOR_TABLES, *_EXPORTS, "roles", "context", "eos", "keep_case", "uniqueness_top"
_FOR_SENTENCES += "grammar", "grammar_as"


class Source(NamedTuple):
    language: Language
    recorded: Result  # what only its agents could measure
    uniqueness_top: int = TOP


@command
def main(params: list[str]) -> None:
    options = _parser().parse_args(params)
    if options.grammar_as and options.json:
        raise InputError("--grammar_as prints a sketch and no JSON; use --grammar with --json")
    run = RunFolder(options.path) if options.path.is_dir() else None
    if run and run.tells_mentions:
        _refuse(options, _FOR_SENTENCES, "a language of sentences")
        _show_stories(run, options)
        return
    exports = _planned_exports(options, run.language_path if run else options.path)
    language, recorded, top = _read_run(run, options) if run else _read_file(options)
    for path, export in exports.items():
        write_atomically(path, export(language))
        print(f"wrote {path}", file=sys.stderr)
    if options.grammar_as:
        print(render(induce_grammar(language), options.grammar_as))
        return

    top = top if options.uniqueness_top is None else options.uniqueness_top
    result = analyse_language(language, options.random_seed, top or None, recorded)
    grammar = induce_grammar(language) if options.grammar else None
    if options.json:
        sketch = {"grammar": grammar.as_json()} if grammar else {}
        print(json.dumps(result | sketch, indent=2, allow_nan=False))
    else:
        print_analysis(str(options.path), result)
        if grammar:
            print(f"\n{render(grammar)}")


def _show_stories(run: RunFolder, options: argparse.Namespace) -> None:
    if options.epoch is None:
        stored, mentions = run.read_result(), run.read_mentions()
    else:
        from .training.run import load_run  # only this needs PyTorch

        stored, mentions = load_run(run.path, options.epoch).measured
    with blaming(run.result_path):
        recorded = recorded_measures(stored)
        notes = [f"The run ended with a warning: {text}." for text in stored["warnings"]]
    result = analyse(recorded, mentions=mentions, seed=options.random_seed)
    result |= {"n_rows": len(mentions), "notes": notes}
    if options.json:
        print(json.dumps(result, indent=2, allow_nan=False))
    else:
        print_analysis(str(options.path), result)


def _read_file(options: argparse.Namespace) -> Source:
    _refuse(options, ["epoch"], "a run folder")
    shared = dict(eos=options.eos, keep_case=options.keep_case, context=options.context or 0)
    if (interaction := load_interaction(options.path)) is not None:
        _refuse(options, _FOR_TABLES, "a table")
        language, logits = unpack_interaction(interaction, None, options.roles, Reading(**shared))
        return Source(language, ambiguity_of(language, logits))
    shared |= {flag: getattr(options, flag) for flag in _FOR_TABLES}
    return Source(read_language(options.path, roles=options.roles, **shared), {})


def _read_run(run: RunFolder, options: argparse.Namespace) -> Source:
    config = run.read_config()
    _refuse(options, ["roles", "empty_signal", "encoding"], "a table")
    if options.epoch is None:
        result, language = run.read_result(), run.read_language(eos=options.eos or "none")
    else:
        from .training.run import load_run  # only this needs PyTorch

        result, language = load_run(run.path, options.epoch).measured
    with blaming(run.result_path):
        recorded = recorded_measures(result)
        notes = [f"The run ended with a warning: {text}." for text in result.get("warnings", [])]
    if not isinstance(top := config.get("uniqueness_top", TOP), int):
        raise InputError(f"{run.config_path} is damaged: uniqueness_top is {top!r}; restore it")
    if config.get("false_pairing"):
        notes.append(
            "This is a run in the control world. The verdicts here are for true repeats; those "
            "for its false pairs are under false_pairs in result.json, and in report."
        )
    roles = run.roles if options.context is None else with_context(run.roles, options.context)
    return Source(replace(language, roles=roles, notes=(*language.notes, *notes)), recorded, top)


def _refuse(options: argparse.Namespace, flags: Sequence[str], kind: str) -> None:
    """A flag that would have no effect on this kind of input is a mistake."""
    for flag in flags:
        if (value := getattr(options, flag)) is not None and value is not False:
            raise InputError(f"--{flag} is for {kind}, and {options.path} is none; leave it out")


def _parser() -> Parser:
    parser = Parser(prog="python -m egg_anaphora.analyse", description=__doc__)
    add = parser.add_argument
    add(
        "path",
        type=_path,
        metavar="PATH",
        help="a run folder, a CSV or .xlsx table, or a file from InteractionSaver",
    )
    add("--epoch", type=_count, metavar="N", help="a checkpoint that a run kept (default: last)")
    add(
        "--random_seed",
        "--seed",
        type=_count,
        default=0,
        metavar="N",
        help="for samples and false pairings; 0 gives a run's own values (default: 0)",
    )
    add(
        "--uniqueness_top",
        type=_count,
        metavar="N",
        help=f"how many n-grams uniqueness keeps; 0 for all (default: the run's, or {TOP})",
    )
    parser.add_plugin_flag()

    add = parser.add_argument_group("reading a language").add_argument
    add(
        "--roles",
        nargs="+",
        metavar="COLUMN",
        help="the columns that hold the meaning (default: those named like subj1); for a saved "
        "Interaction, names for the columns of its labels (default: the paper's)",
    )
    add(
        "--context",
        type=_count,
        metavar="N",
        help="the first N clauses are known to the listener, not said (default: the run's, or 0)",
    )
    add(
        "--eos",
        metavar="TOKEN",
        help="what ends a signal, or none (default: marks such as <eos> and <pad>, and also 0 "
        "where it pads the signals or ends them all)",
    )
    add(
        "--symbol_separator",
        metavar="TEXT",
        help="what stands between symbols: space, none (one symbol a character) or any text "
        "(default: recognise spaces, commas and lists)",
    )
    add(
        "--empty_signal",
        choices=EMPTY_SIGNALS,
        help="whether an empty cell is a signal with no symbols or a missed response (default: "
        "silence if the row has a guess; otherwise you are asked)",
    )
    add("--keep_case", action="store_true", help="read Ann and ann as different words")
    add("--encoding", metavar="NAME", help="for a file that isn't Unicode, such as cp1252")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print one JSON object instead of the summary")
    add("--grammar", action="store_true", help="add the lexicon, word order and glosses")
    add("--grammar_as", choices=FORMATS, help="print only the grammar, in this format")
    add("--export_elcc", type=_path, metavar="FILE", help="write an ELCC/XferBench corpus")
    add("--export_csar", type=_path, metavar="FILE", help="write a CSAR corpus")
    add("--overwrite", action="store_true", help="let an export replace an existing file")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def _path(text: str) -> Path:
    try:
        return user_path(text)
    except InputError as error:  # argparse would hide its message
        raise argparse.ArgumentTypeError(error) from None


def _planned_exports(options: argparse.Namespace, source: Path) -> dict[Path, Export]:
    """Where each export goes, checked before any work is done."""
    planned: dict[Path, Export] = {}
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
