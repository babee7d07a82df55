"""Random languages whose truth is known, for measuring the anaphora test's error rates.

A family fixes one property. All else is drawn anew for each language: the numbers of words and
rows, how often roles repeat, the alphabet, the words' lengths and order, and whether it has
synonyms, fused words, noise and Zipfian words.
"""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from egg_anaphora.roles import EOS, PAPER, Roles
from egg_anaphora.sentences.measures.numbering import row_numbers
from egg_anaphora.sentences.measures.uniqueness import derangement
from egg_anaphora.sentences.worlds.handcrafted import close_gaps

_SLOT = 7  # the most symbols that one role's place can hold, a marker included
_OPTIONAL = (0.5, 0.9)


def _world(names: str, links: str, n_known: int = 0) -> Roles:
    kinds = {name: "verb" if "verb" in name else "noun" for name in names.split()}
    return Roles(kinds, {link: link for link in links.split()}, n_known)


_LINKS = "subj2=subj1 subj2=obj1 verb2=verb1"
OBJECTS = _world("subj1 verb1 obj1 subj2 verb2", _LINKS)
DISCOURSE = _world("subj1 verb1 obj1 subj2 verb2 obj2", _LINKS, n_known=3)
THREE_CLAUSES = _world("subj1 verb1 subj2 verb2 subj3 verb3", "subj2=subj1 subj3=subj1 subj3=subj2")


@dataclass(frozen=True)
class Family:
    """`code` is how words are said, and `marking` what becomes of the marked pairs."""

    # form, gap, either, fused (a form for each verb), or one that is no anaphor: marker (beside the
    # word), own (a form for each word), clipped (to its first symbol), no_conj, reversed (order)
    marking: str | None = None
    # words, side_by_side, interleaved, entangled, pairs, holistic, numbered, ranked or summed
    code: str = "words"
    roles: Roles = PAPER
    false_pairs: bool = False  # mark a false pairing, not the repeats
    form_length: tuple[int, int] = (1, 2)
    new_symbols: float = 0.5  # the chance that the forms' symbols are in no word
    n_forms: tuple[int, int] = (1, 1)  # each word takes one of them, as with "he" and "she"
    share: tuple[float, float] = (1.0, 1.0)  # of a marked word's repeats that get marked
    some_words: bool = False  # only half to three quarters of the words are marked
    backward: bool = False  # the antecedent's mention is the one replaced
    forced: tuple[float, float] = (0.05, 0.5)  # the share of rows with a repeat, beyond chance
    held_out: bool = False  # played no part in settling the method


WITHOUT_ANAPHORA = {
    "words in any order": Family(),
    "side by side": Family(code="side_by_side"),
    "symbols doubled": Family(code="interleaved"),
    "entangled words": Family(code="entangled"),
    "a code for each pair": Family(code="pairs"),
    "holistic": Family(code="holistic"),
    "numbered pairs": Family(code="numbered"),
    "numbered unordered pairs": Family(code="ranked"),
    "pairs numbered by their sum": Family(code="summed", held_out=True),
    "a marker": Family("marker", share=(0.5, 1.0)),
    "markers by class": Family("marker", n_forms=(2, 4)),
    "no conjunction": Family("no_conj"),
    "another word order": Family("reversed"),
    "a form for each word": Family("own"),
    "clipped words": Family("clipped"),
    "false pairs marked": Family("either", false_pairs=True),
    "discourse, names": Family(roles=DISCOURSE, code="entangled"),
    "discourse, false pairs": Family("either", roles=DISCOURSE, false_pairs=True),
    "discourse, a marker": Family("marker", roles=DISCOURSE),
    "objects, optional clipping": Family("clipped", roles=OBJECTS, share=_OPTIONAL),
}
WITH_ANAPHORA = {
    "a pronoun": Family("form", form_length=(1, 3)),
    "an optional pronoun": Family("form", share=_OPTIONAL),
    "ellipsis": Family("gap"),
    "optional ellipsis": Family("gap", share=_OPTIONAL),
    "an optional paradigm": Family("form", n_forms=(2, 3), share=_OPTIONAL),
    "a short paradigm": Family("form", n_forms=(3, 5), form_length=(1, 1)),
    "pronouns for some words": Family("form", n_forms=(1, 2), some_words=True),
    "ellipsis for some words": Family("gap", some_words=True),
    "backward": Family("either", backward=True),
    "a backward paradigm": Family("form", n_forms=(2, 3), backward=True),
    "repeats at chance": Family("either", forced=(0.0, 0.0)),
    "marked, side by side": Family("either", "side_by_side", share=(0.5, 1.0)),
    "marked, entangled": Family("either", "entangled", share=(0.5, 1.0)),
    "marked, a code for each pair": Family("either", "pairs", form_length=(1, 1), share=(0.5, 1.0)),
    "objects as antecedents": Family("either", roles=OBJECTS),
    "objects, a paradigm": Family("form", roles=OBJECTS, n_forms=(2, 3), held_out=True),
    "three clauses": Family("either", roles=THREE_CLAUSES),
    "discourse": Family("either", "entangled", DISCOURSE),
    "discourse, pronoun in the verb": Family("fused", roles=DISCOURSE),
    "discourse, a paradigm": Family("form", roles=DISCOURSE, n_forms=(2, 3)),
    "discourse, optional": Family("either", roles=DISCOURSE, share=_OPTIONAL, held_out=True),
}
FAMILIES = WITHOUT_ANAPHORA | WITH_ANAPHORA


class Traits(NamedTuple):
    """What the families are crossed with."""

    synonyms: bool  # three forms for each word, and up to three for each anaphor or marker
    fused: bool  # one word for each subject and verb together
    noise: float  # a symbol's chance to be changed, lost or doubled
    zipf: bool


class KnownLanguage(NamedTuple):
    meanings: np.ndarray  # (N, roles)
    signals: np.ndarray  # (N, L)
    roles: Roles
    truth: dict[str, str]  # the right verdict for each link
    traits: Traits


def generate(name: str, seed: int, rows: tuple[int, int] = (300, 20_000)) -> KnownLanguage:
    """One language of a family, with a log-uniform number of rows."""
    family, rng = FAMILIES[name], np.random.default_rng([zlib.crc32(name.encode()), seed])
    roles, has_words = family.roles, family.code in ("words", "side_by_side", "entangled")
    can_fuse = family.code == "words" and family.marking not in ("clipped", "reversed")
    traits = Traits(
        synonyms=has_words and rng.random() < 0.3,
        fused=family.marking == "fused" or (can_fuse and rng.random() < 0.3),
        noise=rng.choice([0, 0, rng.uniform(0, 0.03), rng.uniform(0.03, 0.15)]),
        zipf=rng.random() < 0.3,
    )
    fewest = max(6 if roles is PAPER else 8, 3 * family.n_forms[1], 8 * family.some_words)
    sizes = {kind: _log_uniform(fewest, 30, rng) for kind in dict.fromkeys(roles.kinds.values())}
    sizes |= {"conj": 1} | ({"verb": int(rng.integers(4, 9))} if roles is DISCOURSE else {})
    partners = {
        link: derangement(size, rng) if family.false_pairs else np.arange(size)
        for link in roles.links.values()
        for size in [sizes[roles.kinds[link.partition("=")[0]]]]
    }
    meanings = _draw_meanings(family, sizes, partners, _log_uniform(*rows, rng), traits.zipf, rng)
    speaker = _Speaker(family, traits, meanings, sizes, rng)

    # The first link is always marked, and each other with a chance of one half.
    truth = dict.fromkeys(partners, "none")
    for at, (link, partner) in enumerate(partners.items() if family.marking else []):
        is_plain = "verb" in link and (traits.fused or roles is not PAPER)
        if not is_plain and (at == 0 or rng.random() < 0.5):
            kind = speaker.mark(link, partner)
            truth[link] = "none" if family.false_pairs else kind
    return KnownLanguage(meanings, speaker.signals(), roles, truth, traits)


def _log_uniform(low: int, high: int, rng: np.random.Generator) -> int:
    return round(low * (high / low) ** rng.random())


def _draw_meanings(
    family: Family,
    sizes: dict[str, int],
    partners: dict[str, np.ndarray],
    n_rows: int,
    zipf: bool,
    rng: np.random.Generator,
) -> np.ndarray:
    roles = family.roles
    odds = [1 / np.arange(1, sizes[kind] + 1) ** zipf for kind in roles.kinds.values()]
    meanings = np.stack([rng.choice(len(p), n_rows, p=p / p.sum()) for p in odds], axis=1)
    for link, partner in partners.items():
        anaphor, antecedent = roles.columns(link)
        paired = rng.random(n_rows) < rng.uniform(*family.forced)
        meanings[paired, anaphor] = partner[meanings[paired, antecedent]]
    return meanings


class _Speaker:
    """Fills a slot (N, _SLOT) for each role, and then changes those of the marked rows."""

    def __init__(
        self,
        family: Family,
        traits: Traits,
        meanings: np.ndarray,
        sizes: dict[str, int],
        rng: np.random.Generator,
    ) -> None:
        self.family, self.traits, self.meanings, self.rng = family, traits, meanings, rng
        self.roles, self.names = family.roles, family.roles.names
        self.alphabet = int(rng.integers(3 if family.code == "interleaved" else 6, 31))
        self.last_symbol = self.alphabet
        self.taken: set[tuple[int, ...]] = {(self.alphabet,)}
        length = int(rng.integers(2 if family.marking == "clipped" else 1, 4))
        uneven = family.code != "interleaved" and length > 1 and rng.random() < 0.5
        self.lengths = (length - (uneven and family.marking != "clipped"), length + uneven)
        n_synonyms = 3 if traits.synonyms else 1
        self.lexicon = {
            kind: self._distinct(n * n_synonyms, self.lengths).reshape(n, n_synonyms, _SLOT)
            for kind, n in sizes.items()
        }
        self.taken.remove((self.alphabet,))  # one symbol is left over for a form
        self.plain = np.stack([self._plain(at) for at in range(len(self.names))], axis=1)
        self.slots = self.plain.copy()
        self.reversed = np.zeros(len(meanings), dtype=bool)
        self._encode()

    def _strings(self, n: int, lengths: tuple[int, int]) -> np.ndarray:
        inside = np.arange(_SLOT) < self.rng.integers(lengths[0], lengths[1] + 1, size=(n, 1))
        return self.rng.integers(1, self.alphabet + 1, size=(n, _SLOT)) * inside

    def _distinct(self, n: int, lengths: tuple[int, int], new_symbols: bool = False) -> np.ndarray:
        """n strings (n, _SLOT) that are not yet in use, longer than asked if those run out."""
        found: list[np.ndarray] = []
        while len(found) < n:
            for string in self._strings(8 * n + 40, lengths):
                size = np.count_nonzero(string)
                if new_symbols and len(found) < n:
                    string[:size] = self.last_symbol + 1 + np.arange(size)
                    self.last_symbol += size
                if len(found) < n and tuple(string[:size]) not in self.taken:
                    self.taken.add(tuple(string[:size]))
                    found.append(string)
            lengths = lengths[0] + 1, lengths[1] + 1
        return np.array(found)

    def _plain(self, at: int) -> np.ndarray:
        forms = self.lexicon[self.roles.kinds[self.names[at]]]
        choices = self.rng.integers(forms.shape[1], size=len(self.meanings))
        return forms[self.meanings[:, at], choices]

    def _arbitrary(self, columns: list[int], lengths: tuple[int, int]) -> np.ndarray:
        """A random string (N, _SLOT) for each combination of the columns' words."""
        numbers = row_numbers(self.meanings[:, columns])
        return self._strings(numbers.max() + 1, lengths)[numbers]

    def _encode(self) -> None:
        code, slots, meanings, rng = self.family.code, self.slots, self.meanings, self.rng
        words = [at for at, name in enumerate(self.names) if name != "conj"]
        if self.traits.fused:
            clauses = self._strings(30 * 30, (3, 5)).reshape(30, 30, _SLOT)
            for at in (at for at, name in enumerate(self.names) if name.startswith("subj")):
                slots[:, at], slots[:, at + 1] = clauses[meanings[:, at], meanings[:, at + 1]], EOS
        for at in words if code == "entangled" else []:  # another word changes 40% of the forms
            pair = [at, rng.choice([other for other in words if other != at])]
            contexts = row_numbers(meanings[:, pair])
            changed = (rng.random(len(contexts)) < 0.4)[contexts]
            slots[changed, at] = self._arbitrary(pair, self.lengths)[changed]
        for at in words if code == "holistic" else []:
            slots[:, at] = self._arbitrary(words, (1, 3))
        for pair in map(self.roles.columns, self.roles.links.values()):
            if code == "pairs":
                slots[:, pair[0]], slots[:, pair[1]] = (self._arbitrary(pair, (1, 3)) for _ in pair)
            if code in ("numbered", "ranked", "summed"):
                slots[:, pair[0]], slots[:, pair[1]] = self._numeral(*meanings[:, pair].T), EOS

    def _numeral(self, second: np.ndarray, first: np.ndarray) -> np.ndarray:
        """The pair's number, in a base near the number of words or in any base from 4."""
        n_words = max(first.max(), second.max()) + 1
        base = self.rng.choice([n_words + 1, n_words - 1, 10, self.rng.integers(4, 31)])
        number = first * n_words + second
        if self.family.code == "ranked":  # the set of the two, and then their order
            high, low = np.maximum(first, second), np.minimum(first, second)
            number = 2 * (high * (high + 1) // 2 + low) + (first > second)
        if self.family.code == "summed":  # Cantor's pairing function
            number = (first + second) * (first + second + 1) // 2 + second
        powers = base ** np.arange(_SLOT - 1, -1, -1)
        shown = number.max() if self.rng.random() < 0.5 else np.maximum(number, 1)[:, None]
        return (number[:, None] // powers % base + 1) * (powers <= shown)

    def mark(self, link: str, partner: np.ndarray) -> str:
        """Mark the rows in which the link pairs a word with its partner. Returns the truth."""
        family, rng, slots = self.family, self.rng, self.slots
        kept, replaced = self.roles.columns(link)[:: 1 if family.backward else -1]
        second, first = self.meanings[:, self.roles.columns(link)].T
        rows = (partner[first] == second) & (rng.random(len(first)) < rng.uniform(*family.share))
        ranks = rng.permutation(len(partner))[first]
        if family.some_words:
            rows &= ranks < rng.uniform(0.5, 0.75) * len(partner)
        marking = rng.choice(["form", "gap"]) if family.marking == "either" else family.marking
        n_forms = len(partner) if marking == "own" else rng.integers(*family.n_forms, endpoint=True)
        n_synonyms = rng.integers(1, 4) if self.traits.synonyms else 1
        new_symbols = rng.random() < family.new_symbols
        forms = self._distinct(n_forms * n_synonyms, family.form_length, new_symbols)
        form = forms[ranks[rows] % n_forms + n_forms * rng.integers(n_synonyms, size=rows.sum())]
        if marking == "marker":
            slots[rows, replaced] = np.c_[form[:, :2], slots[rows, replaced, :-2]]
        elif marking == "clipped":
            slots[rows, replaced, 1:] = EOS
        elif marking == "no_conj":
            slots[rows, self.names.index("conj")] = EOS
        elif marking == "reversed":
            self.reversed |= rows
        elif marking == "fused":
            slots[rows, replaced] = self._arbitrary([replaced + 1], (4, 5))[rows]
        else:
            slots[rows, replaced] = EOS if marking == "gap" else form
            if self.traits.fused:  # the verb is left to stand alone
                slots[rows, replaced + 1] = self.plain[rows, replaced + 1]
            if family.code == "pairs":  # and so is the antecedent
                slots[rows, kept] = self.plain[rows, kept]
        return {"form": "overt", "fused": "overt", "gap": "elided"}.get(marking, "none")

    def signals(self) -> np.ndarray:
        order = self.rng.permutation(np.arange(self.roles.n_known, len(self.names)))
        if self.family.code in ("side_by_side", "interleaved"):
            order = [at for link in self.roles.links.values() for at in self.roles.columns(link)]
        slots = self.slots[:, order]
        slots[self.reversed] = slots[self.reversed, ::-1]
        if self.family.code == "interleaved":  # a1 b1 a2 b2, so that a repeat doubles every symbol
            slots = slots.reshape(-1, 2, 2, _SLOT).swapaxes(2, 3)
        signals = _trimmed(slots.reshape(len(slots), -1))
        noisy = self.rng.random(signals.shape) < self.traits.noise
        fate = np.where(noisy, self.rng.integers(3, size=signals.shape), -1)
        changed = (fate == 0) & (signals != EOS)
        signals[changed] = self.rng.integers(1, self.alphabet + 1, size=changed.sum())
        twice = np.stack([signals * (fate != 1), signals * (fate == 2)], axis=2)
        return _trimmed(twice.reshape(len(signals), -1))


def _trimmed(slots: np.ndarray) -> np.ndarray:
    signals = close_gaps(slots[:, slots.any(axis=0)])
    return signals[:, signals.any(axis=0)]
