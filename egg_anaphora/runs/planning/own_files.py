"""A user's file, as a run's world or as the language that it teaches."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...files.reading import Reading
from ...files.spreadsheets import NoTable
from ...flags import AND, READING
from ...language import Language
from ...roles import Roles
from ...sentences.readers.interactions import load_interaction, unpack_interaction
from ...sentences.readers.language_table import read_language
from ...sentences.worlds.table import Table
from ...stories.readers.mention_tables import read_told_stories
from ...stories.worlds.narrative import Narrative
from ..config.settings import Settings
from .plan import numerals

MIN_ROWS, MAX_ROWS, MAX_SYMBOLS, MAX_LENGTH = 12, 500_000, 4096, 100  # as for a world's flags


def read_table(path: Path, settings: Settings, with_signals: bool) -> Language:
    """With its splits, and with no role that the file does not have."""
    world, flags = settings.world, settings.flags()
    assert isinstance(world, Table | Narrative)
    options = {k: value for k, value in settings.values().items() if flags[k].about == READING}
    options |= {k: value.split(AND) for k, value in options.items() if flags[k].many and value}
    options["roles"] = options.pop("role_columns", None)
    if isinstance(world, Narrative):
        if given := [name for name in ("roles", "meaning", "signal", "where") if options.get(name)]:
            raise InputError(f"--{given[0]} is for a table of sentences, not stories; leave it out")
        reading = Reading(**{name: options[name] for name in Reading._fields if name in options})
        table = read_told_stories(path, reading, settings.encoding)
    elif (logs := load_interaction(path)) is not None:
        reading = Reading(options.get("eos"), context=world.context)
        table = unpack_interaction(logs, None, options["roles"], reading)[0]
    else:
        options |= dict(context=world.context, needs_signals=with_signals)
        try:
            table = read_language(path, **options)
        except NoTable as error:
            if not with_signals:
                raise
            raise InputError(f"{error}. For a table of mentions, add --world narrative") from error
    signals = table.signals[:, : max(1, np.count_nonzero(table.signals, axis=1).max())]
    n_symbols = len(table.symbols) if table.symbols else int(signals.max()) + 1
    for size, limit, things in [
        (len(signals), MAX_ROWS, "rows"),
        (signals.shape[1], MAX_LENGTH, "symbols in a signal"),
        (n_symbols, MAX_SYMBOLS, "symbols, counting up to the highest number"),
    ]:
        if size > limit:
            raise InputError(f"{path} has {size:,} {things}, and agents take at most {limit:,}")
    if len(signals) < MIN_ROWS:
        raise InputError(f"{path} has {len(signals)} rows, and agents need {MIN_ROWS} or more")
    symbols = None
    if with_signals:
        if not signals.any():
            raise InputError(f"every signal in {path} is empty; fill in its signal column")
        # A run's files have spaces between symbols.
        symbols = ["_".join(text.split()) for text in table.symbols or numerals(max(2, n_symbols))]
    table = replace(table, signals=signals, symbols=symbols, guesses=None)
    return world.with_splits(table if table.has_conj else _without_conj(table))


def read_corpus(path: Path, settings: Settings) -> Language:
    from ...stories.readers.corpus_files import read_mentions  # only a corpus needs pandas

    assert isinstance(settings.world, Narrative)
    return settings.world.source_of(read_mentions(path, encoding=settings.encoding))


def _without_conj(table: Language) -> Language:
    """The reader puts in a constant "and", which agents would have to be told."""
    place, roles = table.roles.names.index("conj"), table.roles
    kinds = {role: kind for role, kind in roles.kinds.items() if role != "conj"}
    n_known = roles.n_known - 1 if place < roles.n_known else roles.n_known
    meanings = np.delete(table.meanings, place, axis=1)
    return replace(
        table, meanings=meanings, roles=Roles(kinds, roles.links, n_known), has_conj=True
    )
