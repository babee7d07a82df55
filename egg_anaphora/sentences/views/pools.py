"""A run's sentences, in pools to draw from: without a repeat, with each link, with a wug word."""

import itertools

import numpy as np

from ...roles import EOS, WUG, Link
from ..measures.link_names import link_in_words
from ..run import SentenceRun
from ..worlds.base import handcrafted_speaker

NO_REPEAT, WUG_REPEAT = "no repeat", "a repeated wug word"

Words = dict[str, str]  # by role


class SentencePools:
    def __init__(self, run: SentenceRun) -> None:
        dataset = run.plan.dataset
        self.run, self.dataset, roles, splits = run, dataset, dataset.roles, dataset.splits
        held: dict[str, np.ndarray] = {
            link: roles.holds(link, dataset.meanings) for link in roles.links.values()
        }
        n_links = sum(held.values(), np.zeros(len(splits)))
        self.wugs = self._repeated(splits == WUG) - self._repeated(splits == "train")

        # The plainest rows have one link at most, no wug word repeated, and are held out.
        plainness = 2 * (n_links <= 1) + (splits == "test") - 4 * (splits == WUG)
        distinct = np.unique(dataset.meanings, axis=0, return_index=True)[1]
        shuffled = np.random.default_rng(0).permutation(distinct)
        self.order = shuffled[np.argsort(-plainness[shuffled], kind="stable")]
        self.rows: dict[str, np.ndarray] = {}  # of each pool
        for name, rows in {NO_REPEAT: n_links == 0, **held, WUG_REPEAT: splits == WUG}.items():
            if len(members := self.order[rows[self.order]]):
                self.rows[name] = members[plainness[members] == plainness[members[0]]]

    def words(self, row: int) -> Words:
        words = (self.dataset.words[number] for number in self.dataset.meanings[row])
        return dict(zip(self.dataset.roles.names, words, strict=True))

    def draw(self, pool: str, turn: int) -> Words:
        """No sentence comes twice until all of its pool have come."""
        return self.words(self.rows[pool][turn % len(self.rows[pool])])

    def rows_of(self, words: Words) -> np.ndarray:
        meaning = [*map(self.dataset.words.index, words.values())]
        return np.flatnonzero((self.dataset.meanings == meaning).all(axis=1))

    def signal_of(self, words: Words) -> list[str] | None:
        """The sender's signal, or else the taught language's, if it has one."""
        run, plan, listed = self.run, self.run.plan, list(words.values())
        if run.sender is not None:
            context, sentence = listed[: run.roles.n_known], listed[run.roles.n_known :]
            return [str(symbol) for symbol in run.speak(sentence, context or None)]
        if speak := handcrafted_speaker(plan):
            signals = speak(np.array([[*map(run.words.index, listed)]]))
        else:
            signals = plan.taught.signals[self.rows_of(words)]
        return [plan.symbols[n] for n in signals[0] if n != EOS] if len(signals) else None

    def unseen_repeats(self, words: Words) -> tuple[list[str], list[str]]:
        """Its repeats, in words, that the world never has, and those that only training lacks."""
        dataset, impossible, untrained = self.dataset, [], []
        for earlier, later in itertools.combinations(words, 2):
            if words[earlier] == words[later]:
                link = Link(f"{later}={earlier}")
                splits = dataset.splits[dataset.roles.holds(link, dataset.meanings)]
                if not len(splits):
                    impossible.append(link_in_words(link))
                elif "train" not in splits:
                    untrained.append(link_in_words(link))
        return impossible, untrained

    def _repeated(self, rows: np.ndarray) -> set[str]:
        roles, meanings = self.dataset.roles, self.dataset.meanings[rows]
        return {
            self.dataset.words[number]
            for link in roles.links.values()
            for number in np.unique(meanings[roles.holds(link, meanings), roles.columns(link)[0]])
        }
