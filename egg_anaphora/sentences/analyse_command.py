"""The `analyse` command on sentences: a run, an Interaction, one language, or many."""

from argparse import Namespace
from dataclasses import replace

from ..display.tables import printable
from ..errors import InputError
from ..files.reading import Reading
from ..language import Language
from ..registry import Result
from ..runs.analysing import print_json, read_record, write_output
from ..runs.folder import RunFolder
from .analysis import ambiguity_of, analyse_language
from .chain_analysis import Chain, analyse_groups, chain_of_run, groups_csv, print_groups
from .evidence_tables import print_language
from .grammar.induction import induce_grammar
from .grammar.rendering import render
from .measures.equations import TOP
from .readers.columns import with_context
from .readers.exports import csar_corpus, elcc_corpus
from .readers.groups import read_groups
from .readers.interactions import unpack_interaction
from .readers.language_table import read_language
from .readers.selection import Layout
from .subject import SUBJECT

EXPORTS = {"export_elcc": elcc_corpus, "export_csar": csar_corpus}
TABLE_FLAGS = "roles", "meaning", "signal", "where", "symbol_separator", "empty_signal", "encoding"
_OF_A_CONTROL = (
    "This is a run in the control world. The verdicts here are for true repeats; those for its "
    "false pairs are under false_pairs in result.json, and in report."
)


def show_run(run: RunFolder, options: Namespace) -> None:
    config = run.read_config()
    if not isinstance(top := config.get("uniqueness_top", TOP), int):
        raise InputError(f"{run.config_path} is damaged: uniqueness_top is {top!r}; restore it")
    if options.eos and options.epoch is not None:
        raise InputError("--eos is for language.csv, which --epoch doesn't read; leave one out")
    language, recorded, notes = read_record(run, options.epoch)
    if options.eos:
        language = SUBJECT.read_table(run, options.eos)
    if config.get("false_pairing"):
        notes.append(_OF_A_CONTROL)
    roles = run.roles if options.context is None else with_context(run.roles, options.context)
    language = replace(language, roles=roles, notes=(*language.notes, *notes))
    _show_language(language, recorded, options, top, _generations(run, options))


def show_interaction(interaction: object, options: Namespace) -> None:
    language, logits = unpack_interaction(interaction, None, options.roles, _reading(options))
    _show_language(language, ambiguity_of(language, logits), options)


def show_table(options: Namespace) -> None:
    flags = {flag: getattr(options, flag) for flag in (*TABLE_FLAGS, "eos", "keep_case")}
    _show_language(read_language(options.path, context=options.context or 0, **flags), {}, options)


def show_languages(options: Namespace) -> None:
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
    chains = [{name: results[at] for name, at in chain.items()} for chain in read.chains]
    _write_chains(results, {options.path.stem: chains} | beside, options)
    if options.json:
        print_json({"groups": results, "notes": read.notes})
        return
    print_groups(results)
    for text in [*(printable(f"Note: {note}") for note in read.notes), *sketches]:
        print(f"\n{text}")


def _show_language(
    language: Language,
    recorded: Result,
    options: Namespace,
    top: int = TOP,
    generations: list[Result] | None = None,
) -> None:
    for flag, export in EXPORTS.items():
        if path := getattr(options, flag):
            write_output(path, export(language))
    if options.grammar_as:
        print(render(induce_grammar(language), options.grammar_as))
        return

    result = analyse_language(language, options.random_seed, _top(options, top), recorded)
    grammar = induce_grammar(language) if options.grammar else None
    if grammar:
        result["grammar"] = grammar.as_json()
    if generations:
        result["groups"] = generations
    if options.json:
        print_json(result)
        return
    print_language(str(options.path), result)
    if generations:
        print()
        print_groups(generations)
    if grammar:
        print(f"\n{render(grammar)}")


def _generations(run: RunFolder, options: Namespace) -> list[Result] | None:
    """Each one's result, if the run has several. Writes the files that were asked for."""
    has_chain = run.generation(1).finished and options.epoch is None and not options.grammar_as
    if not (has_chain or options.csv or options.plot):
        return None
    beside, chain = _runs_beside(options), chain_of_run(run, options.random_seed)
    _write_chains(list(chain.values()), {run.path.resolve().name: [chain]} | beside, options)
    return list(chain.values())


def _runs_beside(options: Namespace) -> dict[str, list[Chain]]:
    chains = [chain_of_run(RunFolder(path), options.random_seed) for path in options.beside or []]
    return {"runs of agents": chains} if chains else {}


def _write_chains(
    results: list[Result], chains: dict[str, list[Chain]], options: Namespace
) -> None:
    if options.csv:
        write_output(options.csv, groups_csv(results))
    if options.plot:
        from ..display.figures import picture_file  # only a plot needs matplotlib
        from .chain_figure import draw_chains

        picture = picture_file(lambda: draw_chains(chains), options.plot, "".join(chains))
        write_output(options.plot, picture)


def _reading(options: Namespace) -> Reading:
    separator, empty = options.symbol_separator, options.empty_signal
    return Reading(options.eos, options.keep_case, options.context or 0, separator, empty)


def _top(options: Namespace, default: int) -> int | None:
    return (default if options.uniqueness_top is None else options.uniqueness_top) or None
