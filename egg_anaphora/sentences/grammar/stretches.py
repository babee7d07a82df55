"""Which stretches count as forms. Any signal can be cut into stretches, so most do not.

A form must have 5% of its word's uses, be commoner with that word than with others, and not depend
on one certain word in another role.
"""

from collections import Counter

import numpy as np
from scipy.special import bdtrc

from ...language import Language
from ...roles import Link, Roles
from ..measures.numbering import row_numbers
from .model import Form, Repeats

LEVEL = 1e-3  # the chance that a form is this common with a word by accident
MIN_SHARE = 0.05  # of its word's uses, or of its link's
MIN_SHARED, MIN_MARKED = 0.2, 0.5  # of its words' repeats have a shared form, or a word's own
MIN_SPREAD = 0.5  # of the words in each other role that a form should be seen with


def links_of(roles: Roles, role: str) -> list[Link]:
    """The links that involve a role. Where several hold, the first, which is nearest, counts."""
    links = [link for link in roles.links.values() if role in link.roles]
    return sorted(links, key=lambda link: (link.anaphor != role, -roles.columns(link)[1]))


class Stretches:
    """What stands between two cuts, `starts` and `stops` (N,), in each of N signals."""

    def __init__(self, rows: Language, starts: np.ndarray, stops: np.ndarray) -> None:
        self.rows, self.sizes = rows, stops - starts
        places = np.arange(rows.signals.shape[1])
        padded = np.hstack([rows.signals, np.zeros_like(rows.signals)])
        self.onward = np.take_along_axis(padded, starts[:, None] + places, axis=1)  # (N, L)
        self.forms = row_numbers(self.onward * (places < self.sizes[:, None]))  # (N,)

    def commonest(self) -> Form:
        counts = np.bincount(self.forms)
        row = int((self.forms == counts.argmax()).argmax())
        return Form(self._symbols(row), counts.max() / len(self.forms))

    def lexicon(self, role: str, plain: np.ndarray) -> dict[str, tuple[Form, ...]]:
        """Each word's forms in the `plain` rows (N,), where no link of this role holds."""
        words, lexicon = self._words(role), {}
        for word in np.unique(words[plain]):
            rows = plain & (words == word)
            forms = tuple(
                Form(self._symbols(uses[0]), len(uses) / int(rows.sum()))
                for uses in self._common(rows)
                if self._is_independent(uses, rows, [role])
                and self._stands_out(uses, rows, plain & ~rows)
            )
            if forms:
                lexicon[self.rows.words[word]] = forms
        return lexicon

    def repeats(
        self,
        role: str,
        link: Link,
        rows: np.ndarray,
        plain: np.ndarray,
        lexicon: dict[str, tuple[Form, ...]],
    ) -> Repeats:
        """What this role says in the `rows` (N,) where a link holds."""
        words, kinds, forms = self._words(role), np.full(len(rows), "unexplained"), []
        for row in np.flatnonzero(rows).tolist():
            known = lexicon.get(self.rows.words[words[row]], ())
            if any(form.symbols == self._symbols(row) for form in known):
                kinds[row] = "word"
        for group in [rows, *(rows & (words == word) for word in np.unique(words[rows]))]:
            is_shared = group is rows  # first the forms that words share, then each word's own
            for uses in self._common(group):
                # A form is one word's own only if no other word's repeats have it.
                alike = rows & (self.forms == self.forms[uses[0]]) & (kinds == "unexplained")
                n_takers, takers = len(np.unique(words[alike])), np.unique(words[uses])
                least = MIN_SHARED if is_shared else MIN_MARKED
                if (
                    (n_takers > 1 if is_shared else n_takers == 1)
                    and len(uses) >= least * (group & np.isin(words, takers)).sum()
                    and self._is_independent(uses, group, link.roles)
                    and self._stands_out(uses, group, plain)
                ):
                    symbols = self._symbols(uses[0])
                    kind = "marked" if not is_shared else "pronoun" if symbols else "gap"
                    kinds[uses] = kind
                    names = tuple(self.rows.words[word] for word in takers)
                    forms.append(Form(symbols, len(uses) / int(rows.sum()), kind, names))
        counts = Counter(kinds[rows].tolist())
        shares = {kind: count / counts.total() for kind, count in counts.most_common()}
        return Repeats(role, next(iter(shares)), shares, tuple(forms))

    def _words(self, role: str) -> np.ndarray:
        return self.rows.meanings[:, self.rows.roles.names.index(role)]

    def _symbols(self, row: int) -> tuple[str, ...]:
        return tuple(self.rows.spell(self.onward[row, : self.sizes[row]]))

    def _common(self, rows: np.ndarray) -> list[np.ndarray]:
        """The uses of each form that is common in these rows, commonest first."""
        places = np.flatnonzero(rows)
        counts = np.bincount(self.forms[places])
        common = np.flatnonzero(counts >= max(2, MIN_SHARE * len(places)))
        return [places[self.forms[places] == f] for f in sorted(common, key=lambda f: -counts[f])]

    def _stands_out(self, uses: np.ndarray, rows: np.ndarray, others: np.ndarray) -> bool:
        """A binomial test that these rows have the form more often than others, however cut."""
        form = self.onward[uses[0], : self.sizes[uses[0]]]
        same = (self.onward[:, : len(form)] == form).all(axis=1) if len(form) else self.sizes == 0
        rate = (same[others].sum() + 0.5) / (others.sum() + 1)
        return bdtrc(same[rows].sum() - 1, rows.sum(), rate) < LEVEL

    def _is_independent(self, uses: np.ndarray, rows: np.ndarray, apart_from: list[str]) -> bool:
        """Whether a form is seen with about as many words of each other role as chance predicts."""
        for role in set(self.rows.roles.told).difference(apart_from):
            words = self._words(role)
            expected = (1 - (1 - len(uses) / rows.sum()) ** np.bincount(words[rows])).sum()
            if expected > 1.5 and len(np.unique(words[uses])) - 1 < MIN_SPREAD * (expected - 1):
                return False
        return True
