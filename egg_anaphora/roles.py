"""What a world's meanings are made of: roles, their kinds of word, and links.

A meaning is a row of word numbers, one for each role. A word has the same number in
every role, so a repeat is an equality. A signal is a row of symbols, padded with EOS.
"""

from dataclasses import dataclass

import numpy as np

from .errors import InputError

EOS = 0
SPLITS = ("train", "validation", "test")
WUG = "wug"  # the split of rows that repeat a word which training never repeats
UNSEEN = "unseen"  # the split of true repeats, in a control whose training has none
ALL_SPLITS = (*SPLITS, WUG, UNSEEN)


class Link(str):
    """Such as subj2=subj1, which holds where those two roles have the same word."""

    def __init__(self, text: str) -> None:
        self.anaphor, self.antecedent = self.roles = text.split("=")


@dataclass(frozen=True)
class Roles:
    kinds: dict[str, str]  # each role, in order, with its kind of word
    links: dict[str, Link]  # each link that can hold, by its name in groups
    n_known: int = 0  # the first roles are context, which the receiver knows

    def __post_init__(self) -> None:
        self.links.update((name, Link(link)) for name, link in self.links.items())

    @property
    def names(self) -> list[str]:
        return list(self.kinds)

    @property
    def told(self) -> list[str]:
        """The roles that the signal has to convey."""
        return self.names[self.n_known :]

    def columns(self, link: Link) -> list[int]:
        """The places of a link's anaphor and of its antecedent."""
        return [self.names.index(role) for role in link.roles]

    def holds(self, link: Link, meanings: np.ndarray) -> np.ndarray:
        return np.equal(*meanings[:, self.columns(link)].T)

    def groups(self, meanings: np.ndarray) -> dict[str, np.ndarray]:
        """For meanings (N, roles), the rows (N,) of each redundancy group."""
        if getattr(meanings, "shape", ())[1:] != (len(self.kinds),):
            raise InputError(f"meanings must be a NumPy array of {self.names}")
        held = {name: self.holds(link, meanings) for name, link in self.links.items()}
        repeated = np.zeros(meanings.shape, dtype=bool)
        for name, link in self.links.items():
            repeated[:, self.columns(link)[0]] |= held[name]
        count = repeated.sum(axis=1)
        most = max(1, len({self.columns(link)[0] for link in self.links.values()}))
        return {
            "all": count >= 0,
            "non_redundant": count == 0,
            "partially_redundant": (count > 0) & (count < most),
            **{f"redundant_{name}": rows & (count == 1) for name, rows in held.items()},
            "fully_redundant": count == most,
        }


PAPER = Roles(
    dict(subj1="noun", verb1="verb", conj="conj", subj2="noun", verb2="verb"),
    {"subject": Link("subj2=subj1"), "verb": Link("verb2=verb1")},
)


def cut_at_eos(signals: np.ndarray) -> np.ndarray:
    """Signals (N, L) with whatever follows each first EOS turned into EOS."""
    if not isinstance(signals, np.ndarray) or signals.ndim != 2:
        raise InputError("signals must be a NumPy array of rows, padded with 0")
    return signals * np.logical_and.accumulate(signals != EOS, axis=1)
