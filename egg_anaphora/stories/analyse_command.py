"""The `analyse` command on stories: a run, a run beside people, or a corpus.

pandas, PyTorch and matplotlib are imported only where they are needed.
"""

from argparse import Namespace

from ..display.printing import bold, print_analysis
from ..display.tables import Table
from ..errors import InputError
from ..files import csv_text
from ..registry import Result
from ..runs.analysing import RunRecord, print_json, read_record, write_output
from ..runs.folder import RunFolder
from ..runs.measuring import measure_all
from .measures.choice import Choice
from .measures.people import People
from .subject import SUBJECT


def show_corpus(options: Namespace) -> None:
    from .corpus_analysis import analyse_corpus
    from .readers.corpus_files import read_mentions

    mentions = read_mentions(options.path, encoding=options.encoding)
    result = analyse_corpus(mentions, options.where or [], options.random_seed)
    if options.export_mentions:
        write_output(options.export_mentions, csv_text(mentions))
    _show_mentions(result, options)


def show_run(run: RunFolder, options: Namespace) -> None:
    if options.encoding and not options.corpus:
        raise InputError("--encoding is for the files of --corpus; leave it out")
    if options.export_mentions and not options.corpus:
        raise InputError(f"--export_mentions needs --corpus; the run's own are {run.table_path}")
    if options.csv:
        if not (rows := read_record(run, None).recorded.get("generations")):
            raise InputError(f"{run.path} has one generation; name a run of play --generations")
        write_output(options.csv, Table("Generations", rows).to_csv())
    record = _retold_corpus(run, options) if options.corpus else read_record(run, options.epoch)
    mentions, recorded, notes = record
    result = measure_all(recorded, seed=options.random_seed, **SUBJECT.measure_arguments(mentions))
    _show_mentions(result | {"n_rows": len(mentions), "notes": notes}, options)


def _retold_corpus(run: RunFolder, options: Namespace) -> RunRecord:
    from .readers.corpus_files import read_mentions

    corpus = read_mentions(options.corpus, encoding=options.encoding)
    mentions = SUBJECT.open_run(run.path, options.epoch).retell(corpus)
    if options.export_mentions:
        write_output(options.export_mentions, csv_text(mentions))
    splits = mentions.groupby(["language", "text"])["split"].first()
    note = (
        f"The agents told all of {options.corpus}. The figures are for its test texts "
        f"({(splits == 'test').sum()} of {len(splits)}), which they have never trained on."
    )
    return RunRecord(mentions, {}, [*corpus.attrs["notes"], note])


def _show_mentions(result: Result, options: Namespace) -> None:
    if options.plot:
        from ..display.figures import picture_file
        from .choice_figure import draw_choice

        if not (choice := Choice.read(result)):
            raise InputError(f"{options.path} has no name, pronoun or zero; leave --plot out")
        choices = choice.by_language or {options.path.stem: choice}
        if people := People.read(result):
            choices = {who.title(): one for who, one in people.choice.items()}
        rows = {language: [one] for language, one in choices.items()}
        picture = picture_file(lambda: draw_choice(rows), options.plot, "".join(rows))
        write_output(options.plot, picture)
    if options.json:
        print_json(result)
    else:
        print_analysis(str(options.path), result, map(bold, SUBJECT.headlines(result)))
