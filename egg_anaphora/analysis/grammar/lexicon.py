"""From cut signals to the forms that deserve belief. Any signal can be cut, so most do not."""

from collections import Counter

import numpy as np
from scipy.special import bdtrc

from ...languages.corpus import Language
from ...measures.numbering import row_numbers
from .model import Form, Slot, Treatment

LEVEL = 1e-3  # the chance that a form is this common with a word by accident
MIN_SHARE = 0.05  # of its word's uses, or of its link's
MIN_EXPLAINED = 0.25  # of a role's uses, by forms that go with most other words
MIN_FIXED = 0.9  # of signals have a particle


class Stretches:
    """What one role's stretch holds in each of N rows."""

    def __init__(self, rows: Language, role: str, starts: np.ndarray, stops: np.ndarray) -> None:
        self.rows, self.role, self.sizes = rows, role, stops - starts
        self.words = rows.meanings[:, rows.roles.names.index(role)]
        self.onward = _from(rows.signals, starts)
        steps = np.arange(self.sizes.max())
        self.forms = row_numbers(self.onward[:, steps] * (steps < self.sizes[:, None]))

    def slot(self, links: list[str], held: np.ndarray) -> tuple[Slot, dict[str, Treatment]]:
        """The role's forms. `held` (N,) is 0, or the place from 1 of the link that holds."""
        plain, words, own = held == 0, {}, np.zeros(len(held), dtype=bool)
        explained = 0
        for word in np.unique(self.words[plain]):
            rows = plain & (self.words == word)
            for uses in self._common(rows):
                spread = self._spread(uses, rows, [self.role])
                if spread > 0 and self._stands_out(uses, rows, plain & ~rows):
                    words.setdefault(self.rows.words[word], []).append(self._form(uses, rows))
                    own |= (self.words == word) & (self.forms == self.forms[uses[0]])
                    explained += len(uses) * (spread > 0.6 and self.sizes[uses[0]] > 0)
        if explained < MIN_EXPLAINED * plain.sum():
            words, own = {}, own & False
        slot = Slot(self.role, {word: tuple(forms) for word, forms in words.items()})
        treatments = {}
        for number, link in enumerate(links, 1):
            slot.links[link] = ()
            if (rows := held == number).any():
                treatments[link] = self._treat(slot, link, rows, plain, own)
        return slot, treatments

    def _treat(
        self, slot: Slot, link: str, rows: np.ndarray, plain: np.ndarray, own: np.ndarray
    ) -> Treatment:
        """Enter a link's forms in the slot. `own` marks the rows that have their word's form."""
        ends, said = link.split("="), dict.fromkeys(np.flatnonzero(rows & own).tolist())
        groups = [(rows, plain)] + [  # the forms that words share, then each word's own
            (rows & (self.words == word), plain) for word in np.unique(self.words[rows])
        ]
        for group, others in groups:
            for uses in self._common(group):
                fresh = [use for use in uses.tolist() if said.get(use) is None and not own[use]]
                takers = tuple(self.rows.words[word] for word in np.unique(self.words[uses]))
                shared = group is rows
                if len(set(self.words[fresh])) <= shared or not (shared or slot.words):
                    continue
                if self._spread(uses, group, ends) > 0 and self._stands_out(uses, group, others):
                    kind = "marked" if not shared else "pronoun" if self.sizes[uses[0]] else "gap"
                    form = Form(
                        self._form(uses, rows).symbols, len(uses) / rows.sum(), kind, takers
                    )
                    slot.links[link] += (form,)
                    said |= dict.fromkeys(uses.tolist(), form)

        pooled = Counter(form for form in said.values() if form is None or form.kind != "marked")
        by_word: dict[str, Counter[Form | None]] = {"": Counter()}
        for row, taken in said.items():
            by_word.setdefault(self.rows.words[self.words[row]], Counter())[taken] += 1
        for word, counts in by_word.items():  # what other words do counts as one more use
            counts.update({form: n / len(said) for form, n in pooled.items()})
            slot.usual[link, word] = max(counts, key=counts.__getitem__, default=None)
        kinds = Counter(form.kind if form else "word" for form in said.values())
        kinds["unexplained"] = int(rows.sum()) - len(said)
        shares = {kind: n / kinds.total() for kind, n in kinds.most_common() if n}
        return Treatment(self.role, next(iter(shares)), shares, slot.links[link])

    def _common(self, rows: np.ndarray) -> list[np.ndarray]:
        """The uses of each form that is common in these rows, commonest first."""
        places = np.flatnonzero(rows)
        counts = np.bincount(self.forms[places])
        common = np.flatnonzero(counts >= max(2, MIN_SHARE * len(places)))
        return [places[self.forms[places] == f] for f in sorted(common, key=lambda f: -counts[f])]

    def _stands_out(self, uses: np.ndarray, rows: np.ndarray, others: np.ndarray) -> bool:
        """Whether other rows, however they were cut, have these symbols here less often."""
        size = self.sizes[uses[0]]
        same = (self.onward[:, :size] == self.onward[uses[0], :size]).all(axis=1)
        rate = ((same if size else self.sizes == 0)[others].sum() + 0.5) / (others.sum() + 1)
        return bdtrc(len(uses) - 1, rows.sum(), rate) < LEVEL

    def _spread(self, uses: np.ndarray, rows: np.ndarray, apart_from: list[str]) -> float:
        """About 1 for a form that goes with any other words, and 0 if it needs a certain one."""
        spread = 1.0
        for role in set(self.rows.roles.told) - set(apart_from):
            words = self.rows.meanings[:, self.rows.roles.names.index(role)]
            expected = (1 - (1 - len(uses) / rows.sum()) ** np.bincount(words[rows])).sum()
            if expected > 1.5:
                spread = min(spread, (len(set(words[uses].tolist())) - 1) / (expected - 1))
        return spread

    def _form(self, uses: np.ndarray, rows: np.ndarray) -> Form:
        symbols = self.rows.spell(self.onward[uses[0], : self.sizes[uses[0]]])
        return Form(tuple(symbols), len(uses) / int(rows.sum()))


def take_particles(rows: Language, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[Form]]:
    """Take from each of R + 1 cuts the symbols that nearly all signals have around it.

    Returns the starts and stops (N, R) of what remains, and a form, often empty, for each cut.
    """
    starts, stops, particles = cuts[:, :-1].copy(), cuts[:, 1:].copy(), []
    padded, each = np.pad(rows.signals, [(0, 0), (0, 1)]), np.arange(len(cuts))
    for cut in range(cuts.shape[1]):
        fixed: list[int] = []
        for at, edge, step in ((cut - 1, stops, -1), (cut, starts, 1)):
            while 0 <= at < edge.shape[1]:
                symbols = padded[each, edge[:, at] + min(step, 0)] * (starts < stops)[:, at]
                values, counts = np.unique(symbols, return_counts=True)
                if counts.max() < MIN_FIXED * len(cuts) or not (symbol := values[counts.argmax()]):
                    break
                edge[:, at] += step * (symbols == symbol)
                fixed.insert(len(fixed) if step > 0 else 0, symbol)
        start = stops[:, cut - 1] if cut else cuts[:, 0]
        share = (_from(rows.signals, start)[:, : len(fixed)] == fixed).all(axis=1).mean()
        particles.append(Form(tuple(rows.spell(fixed)), float(share)))
    return starts, stops, particles


def _from(signals: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Signals (N, L) without what comes before their starts (N,)."""
    padded = np.hstack([signals, np.zeros_like(signals)])
    return np.take_along_axis(padded, starts[:, None] + np.arange(signals.shape[1]), axis=1)
