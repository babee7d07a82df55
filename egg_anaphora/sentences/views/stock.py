"""What a world's own sentences tell: which to draw, which words are wugs, and what can't occur."""

import itertools

import numpy as np

from ...dataset import Dataset
from ...roles import WUG, Link
from ..measures.wording import link_in_words

NO_REPEAT, WUG_REPEAT = "no repeat", "a repeated wug word"

Words = dict[str, str]  # by role


class Stock:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset, roles, splits = dataset, dataset.roles, dataset.splits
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
        self.pools: dict[str, np.ndarray] = {}  # the rows to draw from, by kind of sentence
        for name, rows in {NO_REPEAT: n_links == 0, **held, WUG_REPEAT: splits == WUG}.items():
            if len(members := self.order[rows[self.order]]):
                self.pools[name] = members[plainness[members] == plainness[members[0]]]

    def words(self, row: int) -> Words:
        words = (self.dataset.words[number] for number in self.dataset.meanings[row])
        return dict(zip(self.dataset.roles.names, words, strict=True))

    def draw(self, pool: str, turn: int) -> Words:
        """No sentence comes twice until all of its pool have come."""
        return self.words(self.pools[pool][turn % len(self.pools[pool])])

    def rows_of(self, words: Words) -> np.ndarray:
        meaning = [*map(self.dataset.words.index, words.values())]
        return np.flatnonzero((self.dataset.meanings == meaning).all(axis=1))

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
