"""The flags of `analyse`, which of them apply to each kind of input, and the files they name."""

import argparse
from functools import partial
from pathlib import Path

from .errors import InputError
from .files import user_path
from .files.responses import EMPTY_SIGNALS
from .files.spreadsheets import files_in
from .runs.analysing import check_output
from .runs.folder import RunFolder
from .runs.parsing import Parser
from .sentences.analyse_command import EXPORTS, TABLE_FLAGS
from .sentences.grammar.rendering import FORMATS
from .sentences.measures.equations import TOP

_OUTPUTS = *EXPORTS, "export_mentions", "csv", "plot"
_PICTURES = ".png", ".pdf", ".svg"

# The flags that apply to each kind of input, besides those that apply to all.
_ANY_LANGUAGE = "context", "eos", "keep_case", "uniqueness_top"
_ONE_LANGUAGE = *_ANY_LANGUAGE, *EXPORTS, "grammar", "grammar_as"
_CHAINS = "csv", "plot", "beside"
_MANY_LANGUAGES = *_ANY_LANGUAGE, *_CHAINS, "by", "chain", "grammar"
_APPLICABLE = {
    "a run of sentences": (*_ONE_LANGUAGE, *_CHAINS, "epoch"),
    "a run of stories": ("epoch", "csv", "plot", "corpus", "encoding", "export_mentions"),
    "a saved Interaction": (*_ONE_LANGUAGE, "roles"),
    "a table read as one language": (*_ONE_LANGUAGE, *TABLE_FLAGS),
    "a table read as many languages": (*_MANY_LANGUAGES, *TABLE_FLAGS),
    "a corpus": ("where", "encoding", "export_mentions", "plot"),
}


def check_flags(options: argparse.Namespace, kind: str) -> None:
    """A flag that would have no effect on this kind of input is a mistake."""
    for flag, value in vars(options).items():
        kinds = [one for one, flags in _APPLICABLE.items() if flag in flags]
        if kinds and kind not in kinds and value is not None and value is not False:
            raise InputError(
                f"--{flag} is for {' or '.join(kinds)}, and {options.path} is {kind}; leave it out"
            )


def make_parser(description: str | None) -> Parser:
    parser = Parser("analyse", description)
    add = parser.add_argument
    add_path = partial(add, type=_path, metavar="PATH")
    add_count = partial(add, type=_count, metavar="N")
    add_path(
        "path",
        help="a run folder, a table or a folder of them, a corpus, or a file from InteractionSaver",
    )
    add_count("--epoch", help="a checkpoint that a run kept (default: last)")
    add_path(
        "--corpus",
        help="compare a run of stories with the people of this corpus, on texts that it has not "
        "trained on",
    )
    add_count(
        "--random_seed",
        "--seed",
        default=0,
        help="for samples and false pairings; 0 gives a run's own values (default: 0)",
    )
    add_count(
        "--uniqueness_top",
        help=f"how many n-grams uniqueness keeps; 0 for all (default: the run's, or {TOP})",
    )

    add = parser.add_argument_group("reading a language").add_argument
    add_columns = partial(add, nargs="+", metavar="COLUMN")
    add_columns(
        "--roles",
        help="the columns that hold the meaning (default: those named like subj1); for a saved "
        "Interaction, names for the columns of its labels (default: the paper's)",
    )
    add("--meaning", metavar="COLUMN", help="or one column that holds the meaning as a phrase")
    add_columns(
        "--signal",
        help="the column of signals (default: signal). Several are one language each, and the "
        "generations of a chain in that order",
    )
    add_columns(
        "--where",
        action="extend",
        metavar="COLUMN=VALUE[,VALUE]",
        help="keep only these rows, or these mentions of a corpus",
    )
    add_columns(
        "--by", help="one language for each value of these columns; file stands for the file's name"
    )
    add("--chain", metavar="COLUMN", help="the column that orders the generations of a chain")
    add(
        "--context",
        type=_count,
        metavar="N",
        help="the first N clauses are known to the receiver, not said (default: the run's, or 0)",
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
    add_file = partial(add, type=_path, metavar="FILE")
    add("--json", action="store_true", help="print one JSON object instead of the summary")
    add("--grammar", action="store_true", help="add the lexicon, word order and glosses")
    add("--grammar_as", choices=FORMATS, help="print only the grammar, in this format")
    add_file("--export_elcc", help="write an ELCC/XferBench corpus")
    add_file("--export_csar", help="write a CSAR corpus")
    add_file(
        "--export_mentions",
        help="write a corpus's table of mentions, with the agents' choices if a run tells it",
    )
    add_file("--csv", help="write a row for each language or generation")
    add_file(
        "--plot",
        help=f"draw a chain's generations, or the shares of forms, as {', '.join(_PICTURES)}",
    )
    add_file(
        "--beside", nargs="+", metavar="RUN", help="runs of play --generations to add to the plot"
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


def check_outputs(options: argparse.Namespace) -> None:
    """Before any work is done."""
    if options.grammar_as and options.json:
        raise InputError("--grammar_as prints a sketch and no JSON; use --grammar with --json")
    if options.beside and not options.plot:
        raise InputError("--beside adds runs to a plot; name its file with --plot")
    if options.plot and options.plot.suffix.lower() not in _PICTURES:
        raise InputError(f"--plot {options.plot} must end in one of {', '.join(_PICTURES)}")
    run = RunFolder(options.path)
    inputs = [*run.table_paths] if run.looks_like_run else files_in(options.path)
    if options.corpus:
        inputs += files_in(options.corpus)
    for flag in _OUTPUTS:
        if (path := getattr(options, flag)) is not None:
            check_output(flag, path, inputs, options.overwrite)
            inputs.append(path)
