"""What all worlds of sentences have: splits, tests, and the paper's handcrafted languages."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...dataset import Dataset, draw_splits
from ...errors import InputError
from ...flags import flag
from ...language import Language, numerals
from ...roles import Roles
from ...runs import world
from ...runs.plan import MAX_LOGITS, Plan
from . import handcrafted


class SpeakAndListen(NamedTuple):
    """The two agents, as a test sees them. Signals are padded with EOS."""

    speak: Callable[[np.ndarray], np.ndarray]  # meanings (N, roles) to signals (N, L)
    listen: Callable[[np.ndarray, np.ndarray], np.ndarray]  # signals and context to (N, told)


class SentenceWorld(world.World):
    """A subclass declares its flags as fields, and needs no method but `dataset`."""

    language_names = handcrafted.LANGUAGES

    @staticmethod
    def split(roles: Roles, sentences: Iterable[Sequence[str]], seed: int = 0) -> Dataset:
        """The dataset of these sentences, each a word for each role, split 70 / 10 / 20."""
        rows = [tuple(sentence) for sentence in sentences]
        if {len(row) for row in rows} != {len(roles.names)}:
            raise InputError(f"each of a world's sentences needs a word for each of {roles.names}")
        words, meanings = np.unique(np.array(rows, dtype=str), return_inverse=True)
        meanings = meanings.reshape(len(rows), -1)
        splits = split_by_group(roles, meanings, seed)
        return Dataset(roles, tuple(words.tolist()), meanings, splits)

    def tests(self, pair: SpeakAndListen, split: str) -> dict[str, Any]:
        """Its own tests of the agents. Their keys go into the log and into result.json."""
        return {}

    def language_named(self, plan: Plan) -> Language:
        dataset, speak = plan.dataset, handcrafted_speaker(plan)
        assert speak
        signals = speak(dataset.meanings)
        symbols = numerals(max(handcrafted.WORD_SYMBOLS.stop, int(signals.max()) + 1))
        return Language(dataset.meanings, signals, dataset.words, symbols=symbols)

    def check_run(self, plan: Plan) -> None:
        settings, dataset = plan.settings, plan.dataset
        if len(dataset.meanings) * len(dataset.words) > MAX_LOGITS:
            raise InputError(
                f"--n_meanings times the {len(dataset.words)} words may be at most "
                f"{MAX_LOGITS:,}; lower it, --n_subjects or --n_verbs"
            )
        if dataset.roles.n_known:
            settings.refuse("shared_embeddings", because="is for worlds without a context")
        elif "attending" in settings.agents().values():
            raise InputError("an attending agent can attend only to a --context; use a generic one")
        if not dataset.roles.links:
            settings.refuse("wug_words", "false_pairing", because="needs a role that can repeat")


World = SentenceWorld  # as plugins know it


def handcrafted_speaker(plan: Plan) -> Callable[[np.ndarray], np.ndarray] | None:
    """What says any meaning, if the run teaches a handcrafted language. The seed draws forms."""
    if (name := plan.settings.values().get("language", "")) not in handcrafted.LANGUAGES:
        return None
    rng = np.random.default_rng(plan.settings.random_seed)
    lexicon = handcrafted.draw_lexicon(len(plan.dataset.words), rng)
    return lambda meanings: handcrafted.speak(name, meanings, lexicon, plan.dataset.roles)


def split_by_group(roles: Roles, meanings: np.ndarray, seed: int) -> np.ndarray:
    """Each redundancy group is split on its own, and all rows of a meaning stay together."""
    distinct, place = np.unique(meanings, axis=0, return_inverse=True)
    groups = np.array([*roles.groups(distinct).values()]).T
    strata = np.unique(groups, axis=0, return_inverse=True)[1].ravel()
    return draw_splits(strata, np.random.default_rng(seed))[place.ravel()]


def lexicon_flag(default: int, kind: str) -> Any:
    return flag(default, f"{kind} in the lexicon", (2, 500), too_low="allows only repeats")


def context_flag(default: int) -> Any:
    return flag(default, "clauses that the listener knows already", (0, 4), off=0)
