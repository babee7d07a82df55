"""Tell whether a language has anaphora, and measure it, or show how people refer in a corpus."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .analyse_options import EXPORTS, TABLE_FLAGS, check_outputs, heed, make_parser
from .display.printing import bold, print_analysis
from .display.tables import printable
from .errors import InputError, command
from .files import csv_text, write_atomically
from .files.reading import Reading
from .language import Language
from .registry import Result
from .runs.measuring import measure_all, recorded_measures
from .runs.storage.folder import RunFolder, blaming
from .sentences.analysis import RECORDED, ambiguity_of, analyse_language
from .sentences.evidence_tables import print_language
from .sentences.generations import (
    Chain,
    analyse_groups,
    chain_of_run,
    chains_of,
    groups_csv,
    print_groups,
)
from .sentences.grammar import induce_grammar, render
from .sentences.measures.equations import TOP
from .sentences.readers.columns import with_context
from .sentences.readers.groups import read_groups
from .sentences.readers.interactions import load_interaction, unpack_interaction
from .sentences.readers.language_table import read_language
from .sentences.readers.selection import Layout
from .stories.readers.formats import is_corpus


class Source(NamedTuple):
    language: Language
    recorded: Result  # what only its agents could measure
    uniqueness_top: int = TOP


@command
def main(params: list[str]) -> None:
    options = make_parser(str(__doc__)).parse_args(params)
    if options.grammar_as and options.json:
        raise InputError("--grammar_as prints a sketch and no JSON; use --grammar with --json")
    check_outputs(options)
    names_columns = options.roles or options.meaning or options.signal
    if (run := RunFolder(options.path)).is_meant and run.tells_mentions:
        heed(options, "a run of stories")
        _show_stories(run, options)
    elif run.is_meant:
        heed(options, "a run of sentences")
        source = _read_run(run, options)
        _show_language(source, options, _generations(run, options))
    elif (interaction := load_interaction(options.path)) is not None:
        heed(options, "a saved Interaction")
        language, logits = unpack_interaction(interaction, None, options.roles, _reading(options))
        _show_language(Source(language, ambiguity_of(language, logits)), options)
    elif not names_columns and is_corpus(options.path):
        heed(options, "a corpus")
        _show_corpus(options)
    elif options.by or options.chain or len(options.signal or []) > 1:
        heed(options, "a table read as many languages")
        _show_groups(options)
    else:
        heed(options, "a table read as one language")
        flags = {flag: getattr(options, flag) for flag in (*TABLE_FLAGS, "eos", "keep_case")}
        language = read_language(options.path, context=options.context or 0, **flags)
        _show_language(Source(language, {}), options)


def _show_language(source: Source, options: argparse.Namespace, chain: Chain | None = None) -> None:
    language, recorded, top = source
    for flag, export in EXPORTS.items():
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
    print_language(str(options.path), result)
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
    from .stories.corpus_analysis import analyse_corpus  # only a corpus needs pandas
    from .stories.readers.corpus_files import read_mentions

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
        from .runs.training.notebook import load_run  # only this needs PyTorch

        stored, mentions = load_run(run.path, options.epoch).measured
    with blaming(run.result_path):
        recorded = recorded_measures(stored, ["whole_stories", "experiments"])
        notes = [f"The run ended with a warning: {text}." for text in stored["warnings"]]
    result = measure_all(recorded, mentions=mentions, seed=options.random_seed)
    _show_mentions(result | {"n_rows": len(mentions), "notes": notes}, options)


def _beside_people(run: RunFolder, options: argparse.Namespace) -> Result:
    from .stories.readers.corpus_files import read_mentions

    corpus = read_mentions(options.corpus, encoding=options.encoding)
    from .stories.run import StoryRun  # only this needs PyTorch

    mentions = StoryRun(run.path, options.epoch).retell(corpus)
    splits = mentions.groupby(["language", "text"])["split"].first()
    note = (
        f"The agents told all of {options.corpus}. The figures are for its test texts "
        f"({(splits == 'test').sum()} of {len(splits)}), which they have never trained on."
    )
    result = measure_all(mentions=mentions, seed=options.random_seed)
    return result | {"n_rows": len(mentions), "notes": [*corpus.attrs["notes"], note]}


def _show_mentions(result: Result, options: argparse.Namespace) -> None:
    if options.plot and "choice" not in result:
        raise InputError(f"{options.path} has no name, pronoun or zero to draw; leave --plot out")
    if options.plot:
        from .sentences.chain_figure import picture_file
        from .stories.choice_figure import draw_choice

        choices = result["choice"].get("by_language", {options.path.stem: result["choice"]})
        if "people" in result:
            choices = {who.title(): one for who, one in result["people"]["choice"].items()}
        rows = {language: [choice] for language, choice in choices.items()}
        _write(options.plot, picture_file(lambda: draw_choice(rows), options.plot, "".join(rows)))
    if options.json:
        _print_json(result)
    else:
        summaries = result.get("people", {}).get("summary"), result["summary"]
        print_analysis(str(options.path), result, map(bold, filter(None, summaries)))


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
        from .sentences.chain_figure import (  # only a plot needs matplotlib
            draw_chains,
            picture_file,
        )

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
        from .runs.training.notebook import load_run  # only this needs PyTorch

        result, language = load_run(run.path, options.epoch).measured
    with blaming(run.result_path):
        recorded = recorded_measures(result, RECORDED)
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


if __name__ == "__main__":
    main(sys.argv[1:])
