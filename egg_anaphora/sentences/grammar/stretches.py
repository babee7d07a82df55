"""From cut signals to the forms that deserve belief. Any signal can be cut, so most do not.

A form must have 5% of its word's uses, be commoner with that word than with others, and not need
one certain word in another role. A role has a lexicon only if forms that go with most other words
explain a quarter of its uses.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.special import bdtrc

from ...language import Language
from ...roles import Link
from ..measures.numbering import row_numbers
from ..worlds.handcrafted import close_gaps
from .model import Form, Slot, Treatment, links_of

LEVEL = 1e-3  # the chance that a form is this common with a word by accident
MIN_SHARE = 0.05  # of its word's uses, or of its link's
MIN_EXPLAINED = 0.25  # of a role's uses, by forms that go with most other words
MIN_SHARED, MIN_MARKED = 0.2, 0.5  # of its words' repeats have a shared form, or a word's own


class Stretches:
    """The symbols that one role owns in each of N rows."""

    def __init__(self, rows: Language, owned: np.ndarray, starts: np.ndarray | None = None) -> None:
        """`owned` is a mask (N, L). Without `starts` (N,), the symbols' order does not count."""
        self.rows, self.owned, self.sizes = rows, owned, owned.sum(axis=1)
        self.said = close_gaps(rows.signals * owned)
        self.onward = None if starts is None else _from(rows.signals, starts)
        self.in_order = row_numbers(self.said)
        self.forms = row_numbers(np.sort(self.said)) if starts is None else self.in_order
        lengths = np.count_nonzero(rows.signals, axis=1, keepdims=True)
        self.places = close_gaps(owned * (np.arange(owned.shape[1]) + 0.5) / np.maximum(lengths, 1))

    def commonest(self) -> Form:
        uses = np.flatnonzero(self.forms == np.bincount(self.forms).argmax())
        return self._form(uses, self.forms >= 0)

    def slot(self, role: str, held: np.ndarray) -> tuple[Slot, dict[Link, Treatment]]:
        """The role's forms. `held` (N,) is 0, or the place from 1 of the link that holds."""
        self.words = self.rows.meanings[:, self.rows.roles.names.index(role)]
        words: dict[str, list[Form]] = {}
        plain, own = held == 0, np.zeros(len(held), dtype=bool)
        explained = 0
        for word in np.unique(self.words[plain]):
            rows = plain & (self.words == word)
            for uses in self._common(rows):
                spread = self._spread(uses, rows, [role])
                if spread > 0 and self._stands_out(uses, rows, plain & ~rows):
                    words.setdefault(self.rows.words[word], []).append(self._form(uses, rows))
                    own |= (self.words == word) & (self.forms == self.forms[uses[0]])
                    if spread > 0.6 and self.sizes[uses[0]] > 0:
                        explained += len(uses)
        if explained < MIN_EXPLAINED * plain.sum():
            words, own = {}, np.zeros_like(own)
        slot = Slot(role, {word: tuple(forms) for word, forms in words.items()})
        treatments = {}
        for number, link in enumerate(links_of(self.rows.roles, role), 1):
            slot.links[link], slot.usual[link] = (), {}
            if (rows := held == number).any():
                treatments[link] = self._treat(slot, link, rows, plain, own)
        return slot, treatments

    def _treat(
        self, slot: Slot, link: Link, rows: np.ndarray, plain: np.ndarray, own: np.ndarray
    ) -> Treatment:
        """Enter a link's forms in the slot. `own` marks the rows that have their word's form."""
        ends, said = link.roles, dict.fromkeys(np.flatnonzero(rows & own).tolist())
        for group in [rows, *(rows & (self.words == w) for w in np.unique(self.words[rows]))]:
            shared = group is rows  # first the forms that words share, then each word's own
            for uses in self._common(group):
                takers = np.unique(self.words[[use for use in uses if use not in said]])
                among = group & np.isin(self.words, self.words[uses])
                if (
                    len(takers) >= (2 if shared else 1)
                    and (slot.words or (shared and self.sizes[uses[0]]))
                    and len(uses) >= (MIN_SHARED if shared else MIN_MARKED) * among.sum()
                    and self._spread(uses, group, ends) > 0.5
                    and self._stands_out(uses, group, plain)
                ):
                    kind = "marked" if not shared else "pronoun" if self.sizes[uses[0]] else "gap"
                    words = tuple(self.rows.words[word] for word in np.unique(self.words[uses]))
                    form = replace(self._form(uses, rows), kind=kind, words=words)
                    slot.links[link] += (form,)
                    said |= dict.fromkeys(uses.tolist(), form)
        if self.onward is None:
            merged = _without_strays(slot.links[link])
            slot.links[link] = tuple(dict.fromkeys(merged.values()))
            said = {row: form and merged[form] for row, form in said.items()}

        pooled = Counter(form for form in said.values() if form is None or form.kind != "marked")
        by_word: dict[str, Counter[Form | None]] = {"": Counter()}
        for row, taken in said.items():
            by_word.setdefault(self.rows.words[self.words[row]], Counter())[taken] += 1
        for word, counts in by_word.items():  # what other words do counts as one more use
            counts.update({form: n / len(said) for form, n in pooled.items()})
            slot.usual[link][word] = max(counts, key=counts.__getitem__, default=None)
        kinds = Counter(form.kind if form else "word" for form in said.values())
        kinds["unexplained"] = int(rows.sum()) - len(said)
        shares = {kind: n / kinds.total() for kind, n in kinds.most_common() if n}
        return Treatment(slot.role or "", next(iter(shares)), shares, slot.links[link])

    def _common(self, rows: np.ndarray) -> list[np.ndarray]:
        """The uses of each form that is common in these rows, commonest first."""
        places = np.flatnonzero(rows)
        counts = np.bincount(self.forms[places])
        common = np.flatnonzero(counts >= max(2, MIN_SHARE * len(places)))
        return [places[self.forms[places] == f] for f in sorted(common, key=lambda f: -counts[f])]

    def _stands_out(self, uses: np.ndarray, rows: np.ndarray, others: np.ndarray) -> bool:
        """Whether these rows have the symbols more often than others, whoever came to own them."""
        form = self.said[uses[0], : self.sizes[uses[0]]]
        if not len(form):
            same = self.sizes == 0
        elif self.onward is not None:
            same = (self.onward[:, : len(form)] == form).all(axis=1)
        else:
            needed = Counter(form.tolist()).items()
            same = np.all([(self.rows.signals == s).sum(axis=1) >= n for s, n in needed], axis=0)
        rate = (same[others].sum() + 0.5) / (others.sum() + 1)
        return bdtrc(same[rows].sum() - 1, rows.sum(), rate) < LEVEL

    def _spread(self, uses: np.ndarray, rows: np.ndarray, apart_from: list[str]) -> float:
        """About 1 for a form that goes with any other words, and 0 if it needs a certain one."""
        spread, roles = 1.0, self.rows.roles
        for role, words in zip(roles.told, self.rows.meanings.T[roles.n_known :], strict=True):
            if role in apart_from:
                continue
            expected = (1 - (1 - len(uses) / rows.sum()) ** np.bincount(words[rows])).sum()
            if expected > 1.5:
                spread = min(spread, (len(set(words[uses].tolist())) - 1) / (expected - 1))
        return spread

    def _form(self, uses: np.ndarray, rows: np.ndarray) -> Form:
        """A form, with its symbols in their commonest order."""
        alike = uses[self.in_order[uses] == np.bincount(self.in_order[uses]).argmax()]
        symbols = tuple(self.rows.spell(self.said[alike[0]]))
        places = tuple(self.places[alike, : len(symbols)].mean(axis=0).tolist())
        return Form(symbols, len(uses) / int(rows.sum()), places=places)


def _without_strays(forms: tuple[Form, ...]) -> dict[Form, Form]:
    """What each form is, in free order: a commoner pronoun with stray symbols is that pronoun."""
    variants: dict[Form, list[Form]] = {}
    for form in forms:
        cores = (
            core
            for core in variants
            if core.kind == form.kind == "pronoun" and Counter(core.symbols) < Counter(form.symbols)
        )
        variants.setdefault(next(cores, form), []).append(form)
    merged: dict[Form, Form] = {}
    for core, group in variants.items():
        words = tuple(dict.fromkeys(word for form in group for word in form.words))
        whole = replace(core, share=sum(form.share for form in group), words=words)
        merged |= dict.fromkeys(group, whole)
    return merged


def _from(signals: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Signals (N, L) without what comes before their starts (N,)."""
    padded = np.hstack([signals, np.zeros_like(signals)])
    return np.take_along_axis(padded, starts[:, None] + np.arange(signals.shape[1]), axis=1)
