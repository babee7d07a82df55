"""Cut each signal into one stretch for each role, and find the order of the roles.

The model is semi-Markov and is fitted by EM. A role's stretch is drawn from its word's forms or,
where a link holds, from either those or the link's. What fits neither is spelt symbol by symbol.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from ...roles import EOS
from ..measures.numbering import by_first_use

MAX_FORM = 12  # symbols in one stretch
_MOST_SHARES = 4  # nor has it more than so many even shares of the longest signal
MIN_FIXED = 0.9  # of signals have a particle
_TRIAL_ROWS, _TRIAL_STEPS, _STEPS = 400, 6, 20
_TRIAL_CELLS = 10_000_000  # rows times spans times roles, in all the orders that are tried
_RIGHT_BIAS = 1.5  # the weight of a cut grows by this factor with each symbol to the right
_TOLERANCE = 0.005  # nats gained for each row in a step


class Column(NamedTuple):
    """One role in N rows."""

    words: np.ndarray  # (N,)
    links: np.ndarray  # (N,) 0, or the number of a link that holds and involves the role
    named: np.ndarray  # for each such number, a first guess at how often the word itself is said


def segment(signals: np.ndarray, columns: list[Column]) -> tuple[list[int], np.ndarray]:
    """The order of R columns, and the cuts (N, R + 1) of signals (N, L) in that order."""
    places = [_place(signals, column) for column in columns]
    order = tuple(np.argsort(places).tolist())
    some = slice(max(_TRIAL_ROWS, len(signals) // 4))
    trials = _Lattice(
        signals[some], [Column(c.words[some], c.links[some], c.named) for c in columns]
    )
    n_trials = _TRIAL_CELLS // (trials.forms.size * len(columns))
    scores = {order: trials.fit(order, _TRIAL_STEPS)[0]}
    while True:  # swap neighbours, the closest first, while that explains the signals better
        for at in np.argsort(np.abs(np.diff([places[role] for role in order]))):
            swapped = (*order[:at], order[at + 1], order[at], *order[at + 2 :])
            if swapped not in scores and len(scores) < n_trials:
                scores[swapped] = trials.fit(swapped, _TRIAL_STEPS)[0]
        if (best := max(scores, key=scores.__getitem__)) == order:
            return list(order), _Lattice(signals, columns).fit(order, _STEPS)[1]
        order = best


def with_particles(signals: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Cuts (N, 2R + 2) that set apart what nearly all signals have at each of R + 1 cuts."""
    cuts, each = cuts.repeat(2, axis=1), np.arange(len(cuts))
    padded = np.pad(signals, [(0, 0), (0, 1)])
    for at in range(1, cuts.shape[1] - 1):  # a role's start moves right, and its end left
        step = 1 if at % 2 else -1
        while True:
            symbols = padded[each, cuts[:, at] + min(step, 0)] * (cuts[:, at] != cuts[:, at + step])
            values, counts = np.unique(symbols, return_counts=True)
            if counts.max() < MIN_FIXED * len(cuts) or not values[counts.argmax()]:
                break
            cuts[:, at] += step * (symbols != EOS)
    return cuts


def _place(signals: np.ndarray, column: Column) -> float:
    """Roughly where a role is said, from 0 to 1: where its words' own unigrams and bigrams are."""
    plain = column.links == column.links.min()
    signals, words = signals[plain], column.words[plain, None]
    symbols, lengths = by_first_use(signals)[0], np.count_nonzero(signals, axis=1, keepdims=True)
    n_bins = signals.shape[1]
    by_place = np.zeros(n_bins + 1)
    for size, grams in enumerate([symbols, symbols[:, :-1] * symbols.size + symbols[:, 1:]], 1):
        own = (_counts(grams * (words.max() + 1) + words) - 1) / _counts(words)
        excess = np.maximum(own - _counts(grams) / len(grams), 0) * (signals[:, size - 1 :] != EOS)
        weights = excess**2 / (own + 1e-9)
        places = (np.arange(grams.shape[1]) + size / 2) / np.maximum(lengths, 1)
        bins = (places.clip(max=1) * n_bins).astype(int)
        by_place += np.bincount(bins.ravel(), weights.ravel(), n_bins + 1)
    peak = (by_place - np.median(by_place)).clip(min=0) ** 2 + 1e-9  # other words use them too
    return np.average(np.arange(n_bins + 1), weights=peak) / n_bins


def _counts(values: np.ndarray) -> np.ndarray:
    """How often each item's value occurs."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[which].reshape(values.shape)


class _Lattice:
    """The S spans that a stretch could take, and the form of each in each of N rows."""

    def __init__(self, signals: np.ndarray, columns: list[Column]) -> None:
        self.lengths = np.count_nonzero(signals, axis=1)
        places = np.arange(signals.shape[1] + 1)
        longest = min(MAX_FORM, _MOST_SHARES * self.lengths.max() // len(columns) + 1)
        sizes = places[: longest + 1]
        self.starts = np.concatenate([places[: len(places) - size] for size in sizes])
        self.stops = np.concatenate([places[size:] for size in sizes])
        self.into, self.out_of = (1.0 * (places[:, None] == at) for at in (self.stops, self.starts))

        symbols, alphabet = by_first_use(signals)
        forms = [1 * (places <= self.lengths[:, None])]  # 0 runs past the end, and 1 is empty
        for size in sizes[1:]:
            codes = forms[-1][:, :-1] * len(alphabet) + symbols[:, size - 1 :]
            inside, form = signals[:, size - 1 :] != EOS, np.zeros_like(codes)
            form[inside] = np.unique(codes[inside], return_inverse=True)[1] + forms[-1].max() + 1
            forms.append(form)
        self.forms = np.hstack(forms).T  # (S, N)

        logs = np.log(_counts(signals) / max(1, self.lengths.sum()))
        spelt = np.pad(logs.cumsum(axis=1), [(0, 0), (1, 0)]).T
        size = _poisson(self.stops - self.starts, self.lengths.mean() / len(columns)) + 1e-3
        self.chance = np.zeros(self.forms.max() + 1)  # of each form, when spelt at random
        self.chance[self.forms] = size[:, None] * np.exp(spelt[self.stops] - spelt[self.starts])
        self.chance[0] = 0
        self.slots = [_Emissions(self, column) for column in columns]

    def fit(self, order: tuple[int, ...], n_steps: int) -> tuple[float, np.ndarray]:
        """The mean log-likelihood after EM from a flat start, and the likeliest cuts."""
        places = np.arange(len(self.into))[:, None]
        slots = [self.slots[at] for at in order]
        for slot in slots:
            slot.reset()
        score = -np.inf
        for step in range(n_steps):
            # A cut could waver anywhere inside a particle, so once words show, cuts lean right.
            bias = _RIGHT_BIAS ** self.stops[:, None] if step >= _TRIAL_STEPS else 1
            weights = [slot.weights() * bias for slot in slots]  # (S, N) each
            forward, flows = [1.0 * (places == 0 * self.lengths)], []
            for weight in weights:
                flows.append(forward[-1][self.starts] * weight)
                forward.append(self.into @ flows[-1])
            total = forward[-1][self.lengths, np.arange(len(self.lengths))] + 1e-300
            backward = [(places == self.lengths) * (total > 1e-200) / total]  # if it can be cut
            for slot, weight, flow in zip(slots[::-1], weights[::-1], flows[::-1], strict=True):
                ahead = backward[0][self.stops]
                slot.update(flow * ahead)
                backward.insert(0, self.out_of @ (weight * ahead))
            former, score = score, np.log(total).mean()
            if abs(score - former) < _TOLERANCE and step > _TRIAL_STEPS:
                break
        cuts = (np.array(forward) * np.array(backward)).argmax(axis=1).T
        return score, np.maximum.accumulate(cuts, axis=1)


class _Emissions:
    """A role's probabilities, for each entry: a word, link and form that occur together."""

    def __init__(self, lattice: _Lattice, column: Column) -> None:
        n_forms, n_links = len(lattice.chance), len(column.named)
        codes = (column.words * n_links + column.links) * n_forms + lattice.forms
        entries, index, seen = np.unique(codes, return_inverse=True, return_counts=True)
        self.index, self.first_guess = index.reshape(codes.shape), column.named
        keys, forms = np.divmod(entries, n_forms)
        words, self.links = np.divmod(keys, n_links)
        self.chance = lattice.chance[forms]
        self.of_word = _FormDistribution(words, forms, seen, self.chance)
        self.of_link = _FormDistribution(self.links, forms, seen, self.chance)

    def reset(self) -> None:
        named = self.first_guess[self.links]
        self.parts = self.chance * named, self.chance * (1 - named)

    def weights(self) -> np.ndarray:
        return np.add(*self.parts)[self.index]

    def update(self, posterior: np.ndarray) -> None:
        counts = np.bincount(self.index.ravel(), posterior.ravel())
        by_word = counts * (self.parts[0] / (np.add(*self.parts) + 1e-300))
        named, rows = (np.bincount(self.links, count) for count in (by_word, counts))
        named = ((named + self.first_guess[: len(named)]) / (rows + 1))[self.links]
        word, link = self.of_word, self.of_link
        self.parts = word.estimate(by_word) * named, link.estimate(counts - by_word) * (1 - named)


class _FormDistribution:
    """P(form | key). One use of each form is left out, so that no row can explain itself."""

    def __init__(
        self, keys: np.ndarray, forms: np.ndarray, seen: np.ndarray, chance: np.ndarray
    ) -> None:
        self.keys, self.chance = keys, chance
        self.pairs = np.unique(keys * (forms.max() + 1) + forms, return_inverse=True)[1]
        self.kept = 1 - 1 / np.bincount(self.pairs, seen)[self.pairs]

    def estimate(self, counts: np.ndarray) -> np.ndarray:
        total = np.bincount(self.keys, counts) + 1
        left_out = total - np.bincount(self.keys, counts * self.kept)
        known = np.bincount(self.pairs, counts)[self.pairs] * self.kept
        return (known + left_out[self.keys] * self.chance) / total[self.keys]


def _poisson(count: np.ndarray, mean: float) -> np.ndarray:
    """As `scipy.stats.poisson.pmf`, whose import would add a second to the start of every run."""
    return np.exp(special.xlogy(count, mean) - special.gammaln(count + 1) - mean)
