"""Tell whether a language has anaphora, and measure it, or show how people refer in a corpus."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .analysis.chains import (
    Chain,
    analyse_groups,
    chain_of_run,
    chains_of,
    groups_csv,
    print_groups,
)
from .analysis.grammar import FORMATS, induce_grammar, render
from .analysis.measurement import ambiguity_of, analyse, analyse_language, recorded_measures
from .analysis.printing import print_analysis
from .config.parsing import Parser
from .errors import InputError, command
from .files import csv_text, user_path, write_atomically
from .languages.columns import with_context
from .languages.exports import csar_corpus, elcc_corpus
from .languages.formats import is_corpus
from .languages.groups import read_groups
from .languages.interactions import load_interaction, unpack_interaction
from .languages.reading import Reading
from .languages.responses import EMPTY_SIGNALS
from .languages.selection import Layout
from .languages.sentences import read_language
from .languages.spreadsheets import files_in
from .measures.uniqueness import TOP
from .registry import Result
from .storage.folder import RunFolder, blaming
from .tables import printable
from .world.language import Language

_EXPORTS = {"export_elcc": elcc_corpus, "export_csar": csar_corpus}
_OUTPUTS = *_EXPORTS, "export_mentions", "csv", "plot"
_PICTURES = ".png", ".pdf", ".svg"

# The flags that each kind of input heeds, besides those that all do.
_ANY_LANGUAGE = "context", "eos", "keep_case", "uniqueness_top"
_ONE_LANGUAGE = *_ANY_LANGUAGE, *_EXPORTS, "grammar", "grammar_as"
_TABLE = "roles", "meaning", "signal", "where", "symbol_separator", "empty_signal", "encoding"
_CHAINS = "csv", "plot", "beside"
_HEEDED = {
    "a run of sentences": (*_ONE_LANGUAGE, *_CHAINS, "epoch", "symbol_separator"),
    "a run of stories": ("epoch", "plot", "corpus", "encoding"),
    "a saved Interaction": (*_ONE_LANGUAGE, "roles"),
    "a table read as one language": (*_ONE_LANGUAGE, *_TABLE),
    "a table read as many languages": (*_ANY_LANGUAGE, *_TABLE, *_CHAINS, "by", "chain", "grammar"),
    "a corpus": ("where", "encoding", "export_mentions", "plot"),
}


class Source(NamedTuple):
    language: Language
    recorded: Result  # what only its agents could measure
    uniqueness_top: int = TOP


@command
def main(params: list[str]) -> None:
    options = _parser().parse_args(params)
    if options.grammar_as and options.json:
        raise InputError("--grammar_as prints a sketch and no JSON; use --grammar with --json")
    _check_outputs(options)
    names_columns = options.roles or options.meaning or options.signal
    if (run := RunFolder(options.path)).is_meant and run.tells_mentions:
        _heed(options, "a run of stories")
        _show_stories(run, options)
    elif run.is_meant:
        _heed(options, "a run of sentences")
        source = _read_run(run, options)
        _show_language(source, options, _generations(run, options))
    elif (interaction := load_interaction(options.path)) is not None:
        _heed(options, "a saved Interaction")
        language, logits = unpack_interaction(interaction, None, options.roles, _reading(options))
        _show_language(Source(language, ambiguity_of(language, logits)), options)
    elif not names_columns and is_corpus(options.path):
        _heed(options, "a corpus")
        _show_corpus(options)
    elif options.by or options.chain or len(options.signal or []) > 1:
        _heed(options, "a table read as many languages")
        _show_groups(options)
    else:
        _heed(options, "a table read as one language")
        flags = {flag: getattr(options, flag) for flag in (*_TABLE, "eos", "keep_case")}
        language = read_language(options.path, context=options.context or 0, **flags)
        _show_language(Source(language, {}), options)


def _show_language(source: Source, options: argparse.Namespace, chain: Chain | None = None) -> None:
    language, recorded, top = source
    for flag, export in _EXPORTS.items():
        if path := getattr(options, flag):
            _write(path, export(language))
    if options.grammar_as:
        print(render(induce_grammar(language), options.grammar_as))
        return

    result = analyse_language(language, options.random_seed, _top(options, top), recorded)
    grammar = induce_grammar(language) if options.grammar else None
    if grammar:
        result["grammar"] = grammar.as_json()
    if chain:
        result["groups"] = chain.results
    if options.json:
        _print_json(result)
        return
    print_analysis(str(options.path), result)
    if chain:
        print()
        print_groups(chain.results)
    if grammar:
        print(f"\n{render(grammar)}")


def _show_groups(options: argparse.Namespace) -> None:
    columns = options.roles or [], options.meaning, options.signal or ["signal"]
    layout = Layout(*columns, options.where or [], options.by or [], options.encoding)
    read = read_groups(options.path, layout, _reading(options), options.chain)
    if options.plot and not read.chains:
        raise InputError("--plot draws generations; name the column that orders them with --chain")
    beside = _runs_beside(options)
    results = analyse_groups(read, options.random_seed, _top(options, TOP))
    sketches = []
    if options.grammar:
        for result, (values, language) in zip(results, read.groups, strict=True):
            grammar = induce_grammar(language)
            result["grammar"] = grammar.as_json()
            sketches.append(f"{printable(' '.join(values.values()))}\n\n{render(grammar)}")
    _write_chains(results, {options.path.stem: chains_of(read, results)} | beside, options)
    if options.json:
        _print_json({"groups": results, "notes": read.notes})
        return
    print_groups(results)
    for text in [*(printable(f"Note: {note}") for note in read.notes), *sketches]:
        print(f"\n{text}")


def _show_corpus(options: argparse.Namespace) -> None:
    from .analysis.corpora import analyse_corpus  # only a corpus needs pandas
    from .languages.mentions import read_mentions

    mentions = read_mentions(options.path, encoding=options.encoding)
    result = analyse_corpus(mentions, options.where or [], options.random_seed)
    if options.export_mentions:
        _write(options.export_mentions, csv_text(mentions))
    _show_mentions(result, options)


def _show_stories(run: RunFolder, options: argparse.Namespace) -> None:
    if options.corpus:
        _show_mentions(_beside_people(run, options), options)
        return
    if options.encoding:
        raise InputError("--encoding is for the files of --corpus; leave it out")
    if options.epoch is None:
        stored, mentions = run.read_result(), run.read_mentions()
    else:
        from .training.run import load_run  # only this needs PyTorch

        stored, mentions = load_run(run.path, options.epoch).measured
    with blaming(run.result_path):
        recorded = recorded_measures(stored)
        notes = [f"The run ended with a warning: {text}." for text in stored["warnings"]]
    result = analyse(recorded, mentions=mentions, seed=options.random_seed)
    _show_mentions(result | {"n_rows": len(mentions), "notes": notes}, options)


def _beside_people(run: RunFolder, options: argparse.Namespace) -> Result:
    from .languages.mentions import read_mentions

    corpus = read_mentions(options.corpus, encoding=options.encoding)
    from .training.run import StoryRun  # only this needs PyTorch

    mentions = StoryRun(run.path, options.epoch).retell(corpus)
    splits = mentions.groupby(["language", "text"])["split"].first()
    note = (
        f"The agents told the {len(splits)} texts of {options.corpus}. The figures are for the "
        f"{(splits == 'test').sum()} test texts, which they have never trained on."
    )
    result = analyse(mentions=mentions, seed=options.random_seed)
    return result | {"n_rows": len(mentions), "notes": [*corpus.attrs["notes"], note]}


def _show_mentions(result: Result, options: argparse.Namespace) -> None:
    if options.plot and "choice" not in result:
        raise InputError(f"{options.path} has no name, pronoun or zero to draw; leave --plot out")
    if options.plot:
        from .reporting.chains import picture_file
        from .reporting.choice import draw_choice

        choices = result["choice"].get("by_language", {options.path.stem: result["choice"]})
        if "people" in result:
            choices = {who.title(): one for who, one in result["people"]["choice"].items()}
        rows = {language: [choice] for language, choice in choices.items()}
        _write(options.plot, picture_file(lambda: draw_choice(rows), options.plot, "".join(rows)))
    if options.json:
        _print_json(result)
    else:
        print_analysis(str(options.path), result)


def _generations(run: RunFolder, options: argparse.Namespace) -> Chain | None:
    """The run's chain, if it has one, with the files that were asked for."""
    has_chain = run.generation(1).finished and options.epoch is None and not options.grammar_as
    if not (has_chain or options.csv or options.plot):
        return None
    beside, chain = _runs_beside(options), chain_of_run(run, options.random_seed)
    _write_chains(chain.results, {run.path.resolve().name: [chain]} | beside, options)
    return chain


def _runs_beside(options: argparse.Namespace) -> dict[str, list[Chain]]:
    chains = [chain_of_run(RunFolder(path), options.random_seed) for path in options.beside or []]
    return {"runs of agents": chains} if chains else {}


def _write_chains(
    results: list[Result], chains: dict[str, list[Chain]], options: argparse.Namespace
) -> None:
    if options.csv:
        _write(options.csv, groups_csv(results))
    if options.plot:
        from .reporting.chains import draw_chains, picture_file  # only a plot needs matplotlib

        _write(
            options.plot, picture_file(lambda: draw_chains(chains), options.plot, "".join(chains))
        )


def _reading(options: argparse.Namespace) -> Reading:
    separator, empty = options.symbol_separator, options.empty_signal
    return Reading(options.eos, options.keep_case, options.context or 0, separator, empty)


def _top(options: argparse.Namespace, default: int) -> int | None:
    return (default if options.uniqueness_top is None else options.uniqueness_top) or None


def _print_json(result: Result) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def _write(path: Path, content: str | bytes) -> None:
    write_atomically(path, content)
    print(f"wrote {path}", file=sys.stderr)


def _read_run(run: RunFolder, options: argparse.Namespace) -> Source:
    config = run.read_config()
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


def _heed(options: argparse.Namespace, kind: str) -> None:
    """A flag that would have no effect on this kind of input is a mistake."""
    for flag, value in vars(options).items():
        kinds = [one for one, flags in _HEEDED.items() if flag in flags]
        if kinds and kind not in kinds and value is not None and value is not False:
            raise InputError(
                f"--{flag} is for {' or '.join(kinds)}, and {options.path} is {kind}; leave it out"
            )


def _parser() -> Parser:
    parser = Parser(prog="python -m egg_anaphora.analyse", description=__doc__)
    add = parser.add_argument
    add(
        "path",
        type=_path,
        metavar="PATH",
        help="a run folder, a table or a folder of them, a corpus, or a file from InteractionSaver",
    )
    add("--epoch", type=_count, metavar="N", help="a checkpoint that a run kept (default: last)")
    add(
        "--corpus",
        type=_path,
        metavar="PATH",
        help="compare a run of stories with the people of this corpus, on texts that it has not "
        "trained on",
    )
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
    add("--meaning", metavar="COLUMN", help="or one column that holds the meaning as a phrase")
    add(
        "--signal",
        nargs="+",
        metavar="COLUMN",
        help="the column of signals (default: signal). Several are one language each, and the "
        "generations of a chain in that order",
    )
    add(
        "--where",
        nargs="+",
        action="extend",
        metavar="COLUMN=VALUE[,VALUE]",
        help="keep only these rows, or these mentions of a corpus",
    )
    add(
        "--by",
        nargs="+",
        metavar="COLUMN",
        help="one language for each value of these columns; file stands for the file's name",
    )
    add("--chain", metavar="COLUMN", help="the column that orders the generations of a chain")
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
    add("--export_mentions", type=_path, metavar="FILE", help="write a corpus's table of mentions")
    add("--csv", type=_path, metavar="FILE", help="write a row for each language or generation")
    add(
        "--plot",
        type=_path,
        metavar="FILE",
        help=f"draw a chain's generations, or the shares of forms, as {', '.join(_PICTURES)}",
    )
    add(
        "--beside",
        type=_path,
        nargs="+",
        metavar="RUN",
        help="runs of play --generations to draw in the same plot",
    )
    add("--overwrite", action="store_true", help="let any of these replace an existing file")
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


def _check_outputs(options: argparse.Namespace) -> None:
    """Before any work is done."""
    if options.beside and not options.plot:
        raise InputError("--beside adds runs to a plot; name its file with --plot")
    if options.plot and options.plot.suffix.lower() not in _PICTURES:
        raise InputError(f"--plot {options.plot} must end in one of {', '.join(_PICTURES)}")
    run = RunFolder(options.path)
    inputs = [run.language_path, run.mentions_path] if run.is_meant else files_in(options.path)
    if options.corpus:
        inputs = [*inputs, *files_in(options.corpus)]
    taken = [path.resolve() for path in inputs]
    for flag in _OUTPUTS:
        if (path := getattr(options, flag)) is None:
            continue
        if path.resolve() in taken:
            raise InputError(f"--{flag} {path} is the input or another output; name another file")
        if not path.parent.is_dir() or (path.exists() and not path.is_file()):
            raise InputError(f"--{flag} {path} is not a file in an existing folder; name one")
        if path.exists() and not options.overwrite:
            raise InputError(f"--{flag} {path} exists; name another file, or add --overwrite")
        taken.append(path.resolve())


if __name__ == "__main__":
    main(sys.argv[1:])
