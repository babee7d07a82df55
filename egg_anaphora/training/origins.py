"""Where a run's world and language come from, when that is a user's file or another run."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from ..config.flags import WORLD, flags_of
from ..errors import InputError
from ..files import user_path
from ..languages.interactions import load_interaction, unpack_interaction
from ..languages.sentences import Reading, read_language
from ..storage.folder import RunFolder
from ..storage.sources import are_same, read_source
from ..world import World, draw_splits, handcrafted
from ..world.language import Language
from ..world.levers import with_wugs
from ..world.roles import SPLITS, Roles
from .worlds import WORLDS

MIN_ROWS, MAX_ROWS, MAX_SYMBOLS, MAX_LENGTH = 12, 500_000, 4096, 100  # as for a world's flags
LEAST_EPOCH = 14_000  # rounds, as in the paper's world: a small file is read several times over
_READING = "eos", "symbol_separator", "keep_case"
_FOR_TABLES = "world", "context", "wug_words", "data_seed"  # the world's flags that a table heeds


def open_origin(settings: Any, folder: RunFolder, from_copy: bool) -> tuple[Any, Language | None]:
    """The settings with what follows from the origin filled in, and the origin's language.

    A run that has begun has its own copy. If the origin is still there, it must not have changed.
    """
    name, text = settings.origin() or (None, "")
    if name != "language" or user_path(text).is_dir():
        for flag in (flag for flag in _READING if vars(settings).get(flag)):
            raise InputError(f"--{flag} is for a --language that is a file; leave it out")
    if name is None:
        return settings, None
    path = user_path(text)
    kept = read_source(folder.source_path) if folder.config_path.exists() else None
    if kept and (from_copy or not path.exists() or path.is_dir()):
        return settings, kept
    if name != "world" and path.is_dir():
        return _from_run(settings, name, RunFolder(path))
    if name == "start_from" or not path.is_file():
        wanted = {
            "start_from": "a finished run's folder, such as learn --speaker makes of a file",
            "language": f"a file, a run's folder, or one of {', '.join(handcrafted.LANGUAGES)}",
            "world": f"a file, or one of {', '.join(WORLDS)}",
        }
        fault = "won't do" if path.exists() else "was not found"
        raise InputError(f"--{name} {path} {fault}; give {wanted[name]}")
    found, table = _from_file(settings, name, path)
    if kept and not are_same(table, kept):
        raise InputError(f"{path} has changed since {folder.path} began; use another --run_dir")
    return settings if kept else found, table


def is_for_new_agents(flag: str) -> bool:
    return "_init_" in flag or flag == "update_gate_bias"


def world_of(settings: Any, source: Language | None) -> World:
    if settings.world in WORLDS:
        return WORLDS[settings.world](settings)
    assert source
    return World(source.roles, tuple(source.words), source.meanings, np.asarray(source.splits))


def language_of(folder: RunFolder) -> Language:
    """A finished run's language.csv, with words and symbols numbered as its agents have them."""
    settings, _ = folder.read_settings(), folder.read_result()
    source = read_source(folder.source_path) if settings.origin() else None
    world, read = world_of(settings, source), folder.read_language()
    symbols = symbols_of(settings, world, source)
    spelt = read.symbols or ["", *map(str, range(1, int(read.signals.max()) + 1))]
    if read.guesses is None or set(read.words) - set(world.words) or set(spelt) - set(symbols):
        raise InputError(f"{folder.language_path} is not this run's; restore it")
    words, numbers = _places(read.words, world.words), _places(spelt, symbols)
    return dataclasses.replace(
        read,
        meanings=words[read.meanings],
        guesses=words[read.guesses],
        words=world.words,
        signals=numbers[read.signals],
        symbols=symbols,
    )


def symbols_of(settings: Any, world: World, source: Language | None) -> list[str]:
    """The text of each symbol that a run's agents know, EOS first."""
    if source and source.symbols:
        return list(source.symbols)
    if settings.game == "play":
        return _numerals(settings.vocab_size)
    highest = int(handcrafted_signals(settings, world, world.meanings).max())
    return _numerals(max(handcrafted.WORD_SYMBOLS.stop, highest + 1))


def handcrafted_signals(settings: Any, world: World, meanings: np.ndarray) -> np.ndarray:
    """In the language that `learn` names, whose lexicon the run's seed draws."""
    lexicon = handcrafted.draw_lexicon(
        len(world.words), np.random.default_rng(settings.random_seed)
    )
    return handcrafted.speak(settings.language, meanings, lexicon, world.roles)


def _from_run(settings: Any, name: str, parent: RunFolder) -> tuple[Any, Language]:
    language, theirs = language_of(parent), parent.read_settings().identity()
    longest = max(1, int(np.count_nonzero(language.signals, axis=1).max()))
    max_len = theirs.get("max_len", language.signals.shape[1])
    flags = flags_of(settings)
    inherited = {flag: theirs[flag] for flag, spec in flags.items() if spec.about == WORLD}
    if name == "start_from":
        if not theirs.get("speaker", True):
            raise InputError(f"--start_from {parent.path} has no sender; run learn with --speaker")
        for flag in filter(is_for_new_agents, sorted(settings.given)):
            raise InputError(f"--{flag} is for new agents, not for --start_from; leave it out")
        inherited |= {flag: theirs[flag] for flag in theirs if flag in flags and flags[flag].shapes}
        inherited["vocab_size"] = len(language.symbols or ())
        max_len = settings.max_len if "max_len" in settings.given else max_len
        if max_len < longest:
            raise InputError(
                f"--max_len {max_len} would cut signals of {longest} symbols; raise it"
            )
    for flag in settings.given.intersection(inherited):
        if vars(settings)[flag] != inherited[flag]:
            raise InputError(
                f"--{flag} {vars(settings)[flag]} does not fit --{name} {parent.path}, which has "
                f"{'the default' if inherited[flag] is None else inherited[flag]}; leave it out"
            )
    channel = {"max_len": max_len} if name == "start_from" else {}
    signals = np.pad(language.signals[:, :longest], [(0, 0), (0, max_len - longest)])
    language = dataclasses.replace(language, signals=signals, guesses=None, notes=())
    return _with_epochs(settings.inheriting(inherited | channel), language), language


def _from_file(settings: Any, name: str, path: Path) -> tuple[Any, Language]:
    for flag in settings.given - {*_FOR_TABLES[name == "language" :]}:
        if flags_of(settings)[flag].about == WORLD:
            raise InputError(f"--{flag} can't change the world of {path}; leave it out")
    options = {flag: vars(settings)[flag] for flag in _READING if name == "language"}
    if (logs := load_interaction(path)) is not None:
        reading = Reading(options.get("eos"), context=settings.context)
        table = unpack_interaction(logs, None, None, reading)[0]
    else:
        wanted = dict(context=settings.context, needs_signals=name == "language")
        table = read_language(path, **options, **wanted)
    if not table.has_conj:  # the reader's stand-in, which agents would have to be told
        at, roles = table.roles.names.index("conj"), table.roles
        kinds = {role: kind for role, kind in roles.kinds.items() if role != "conj"}
        roles = Roles(kinds, roles.links, roles.n_known - (at < roles.n_known))
        meanings = np.delete(table.meanings, at, axis=1)
        table = dataclasses.replace(table, meanings=meanings, roles=roles, has_conj=True)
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
    if name == "language":
        if not signals.any():
            raise InputError(f"every signal in {path} is empty; fill in its signal column")
        # A run's files have spaces between symbols.
        symbols = ["_".join(text.split()) for text in table.symbols or _numerals(max(2, n_symbols))]
    table = dataclasses.replace(table, signals=signals, symbols=symbols, guesses=None)
    table = _with_splits(table, settings, path)
    return _with_epochs(
        settings.but(world=vars(settings)[name], n_meanings=len(signals)), table
    ), table


def _with_splits(table: Language, settings: Any, path: Path) -> Language:
    """Its own splits, or new ones in which all rows of a meaning stay together."""
    splits = table.splits
    if splits is None:
        distinct, place = np.unique(table.meanings, axis=0, return_inverse=True)
        groups = np.array([*table.roles.groups(distinct).values()]).T
        strata = np.unique(groups, axis=0, return_inverse=True)[1].ravel()
        splits = draw_splits(strata, np.random.default_rng(settings.data_seed))[place.ravel()]
    world = World(table.roles, tuple(table.words), table.meanings, splits)
    splits = with_wugs(world, settings.wug_words).splits
    for split in (split for split in SPLITS if split not in splits):
        advice = "add meanings" if table.splits is None else "give it rows, or drop that column"
        raise InputError(f"the {split} split of {path} is empty; {advice}")
    return dataclasses.replace(table, splits=splits)


def _with_epochs(settings: Any, language: Language) -> Any:
    if settings.game == "play" or {"passes_per_epoch", "rounds_per_epoch"} & settings.given:
        return settings
    passes = round(LEAST_EPOCH / np.count_nonzero(language.splits == "train"))
    return settings.but(passes_per_epoch=min(max(1, passes), 1000))


def _numerals(vocab_size: int) -> list[str]:
    return ["", *map(str, range(1, vocab_size))]


def _places(texts: Any, among: Any) -> np.ndarray:
    place = {text: number for number, text in enumerate(among)}
    return np.array([place[text] for text in texts])
