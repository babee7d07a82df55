"""The swap test: keep a signal, change the antecedent that the listener knows, and listen again.

An anaphor's reading follows the swap, and a name's stays.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...display.tables import Table
from ...language import Language
from ...roles import UNSEEN, Link
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from ..worlds.pairing import word_ranges
from .link_names import link_in_words
from .marking import MAX_COMPARED, with_anaphor
from .rows import count_links, rows_in

MAX_SWAPS = 500  # for each figure

Listen = Callable[[np.ndarray, np.ndarray], np.ndarray]  # signals and contexts -> the told words


@dataclass(frozen=True)
class SwapTest:
    follows: float | None  # of the repeats whose signals hold the anaphor
    without_repeat: float | None  # a listener that always copies would follow here too
    share_tested: float | None = None  # the share of repeats that hold it, or 1 if none stand out


@dataclass(frozen=True)
class Swap(MeasureResult):
    place = 20

    swap: dict[Link, SwapTest]

    def tables(self) -> list[Table]:
        rows = [
            {
                "Repeat": link_in_words(link),
                "Tested": test.share_tested,
                "Follows": test.follows,
                "With no repeat": test.without_repeat,
            }
            for link, test in self.swap.items()
        ]
        caption = (
            "The listener hears a held-out signal after another antecedent. An anaphor's reading "
            "follows that change, and a name's does not. Where only some repeats have a form or a "
            "gap, those are tested. A listener that always copied would follow with no repeat too."
        )
        return [Table("Swap test", rows, caption, ".1%")]


@measure("swap")
def swap_test(
    language: Language, listen: Listen, classes: np.ndarray, held_out: str = "test"
) -> Swap | None:
    """By link, on held-out rows: how often the listener reads the new antecedent as the anaphor.

    It is a word of the same class (`classes`, by word number) that the sentence lacks.
    """
    roles, rng = language.roles, np.random.default_rng(0)
    if not roles.n_known:
        return None
    lexicon, n_links = word_ranges(roles, language.meanings), count_links(language)
    tested = rows_in(language, held_out, UNSEEN)
    plain = np.flatnonzero(tested & (n_links == 0))

    def follows(rows: np.ndarray, link: Link) -> float | None:
        anaphor, antecedent = roles.columns(link)
        meanings, words = language.meanings[rows[:MAX_SWAPS]], lexicon[roles.kinds[link.anaphor]]
        fits = (words[:, None, None] != meanings).all(axis=2).T  # (rows, words)
        fits &= classes[meanings[:, antecedent], None] == classes[words]
        usable = np.flatnonzero(fits.any(axis=1))
        if not len(usable):
            return None
        meanings[:, antecedent] = words[(fits * rng.random(fits.shape)).argmax(axis=1)]
        guesses = listen(language.signals[rows[usable]], meanings[usable, : roles.n_known])
        return float(np.mean(guesses[:, anaphor - roles.n_known] == meanings[usable, antecedent]))

    def test(link: Link) -> SwapTest:
        alone = tested & roles.holds(link, language.meanings) & (n_links == 1)
        repeats = np.flatnonzero(alone)[:MAX_COMPARED]
        marked = with_anaphor(language.signals, repeats, plain)
        return SwapTest(
            follows=follows(marked, link),
            without_repeat=follows(plain, link),
            share_tested=len(marked) / len(repeats) if len(repeats) else None,
        )

    links = [link for link in roles.links.values() if link.anaphor in roles.told]
    return Swap({link: test(link) for link in links if link.antecedent not in roles.told})
