"""Which conditions to compare, so that each difference is the effect of one setting."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from .conditions import Condition, differ_in, rank, varying
from .naming import short, spell, spell_settings
from .parts import naming

Factor = tuple[str, ...]  # a setting, or several that only ever change together
Change = tuple[Factor, str]  # with its words, such as "α from 0 to 0.3"


class Contrast(NamedTuple):
    changes: dict[Factor, str]  # one, or the two of an interaction
    weights: dict[Condition, float]  # of their means
    where: str  # what else is true of them


def find_contrasts(conditions: list[Condition]) -> list[Contrast]:
    """Each change's effect, averaged over all that it was crossed with; then the interactions."""

    def mean(changes: list[Change], sets: list[Sequence[Condition]], signs: list[int]) -> Contrast:
        weights = {c: w / len(sets) for one in sets for c, w in zip(one, signs, strict=True)}
        own, first = swept([*weights]), sets[0][0]
        fixed = [flag for flag in swept(conditions) if flag in first.chosen and flag not in own]
        others = [short(flag) for flag in own if not any(flag in f for f, _ in changes)]
        where = spell_settings(first.settings, fixed), naming("averaged over {}", others)
        return Contrast(dict(changes), weights, "; ".join(filter(None, where)))

    found = []
    for roles in dict.fromkeys(repr(c.roles) for c in conditions):
        pairs = _pairs([c for c in conditions if repr(c.roles) == roles])
        found += [mean([one], [*pairs[one].items()], [-1, 1]) for one in pairs]
        for (one, f), (other, g) in combinations(pairs.items(), 2):
            if squares := [(c, f[c], g[c], f[g[c]]) for c in f if g.get(c) in f]:
                found.append(mean([one, other], [*squares], [1, -1, -1, 1]))
    return found


def swept(conditions: list[Condition]) -> list[str]:
    """The settings that vary in their own right, and not just as defaults that follow others."""
    chosen = {flag for c in conditions for flag in c.chosen}
    return [flag for flag in varying(c.settings for c in conditions) if flag in chosen]


def factor_name(factor: Factor) -> str:
    return " / ".join(map(short, factor))


def _level(c: Condition, factor: Factor) -> str:
    return " / ".join(spell(c.settings.get(flag)) for flag in factor)


def _pairs(conditions: list[Condition]) -> dict[Change, dict[Condition, Condition]]:
    """For each change, the conditions before it and after it. Changes start from the base: the
    condition that is one change away from most others, or in a tie the nearest to the defaults.
    """
    factors: dict[tuple[int, ...], Factor] = {}
    for flag in swept(conditions):
        values = [c.settings.get(flag) for c in conditions]
        pattern = tuple(map(values.index, values))
        factors[pattern] = *factors.get(pattern, ()), flag
    near = {
        a: {b: f for b in conditions for f in factors.values() if differ_in(a, b, *f)}
        for a in conditions
    }
    base = min(conditions, key=lambda c: (-len(near[c]), len(c.chosen)))

    pairs: dict[Change, dict[Condition, Condition]] = {}
    for factor in factors.values():
        later = sorted(conditions, key=lambda c: (rank(c.settings.get(factor[0])), len(c.chosen)))
        later.sort(key=lambda c: _level(c, factor) != _level(base, factor))
        while later:
            a = later.pop(0)
            others = [b for b in later if near[a].get(b) == factor]
            # Where a preset follows the factor, a run that holds its setting fixed is the nearer.
            for b in sorted(others, key=lambda b: len(varying([a.settings, b.settings]))):
                words = f"{factor_name(factor)} from {_level(a, factor)} to {_level(b, factor)}"
                if pairs.setdefault((factor, words), {}).setdefault(a, b) is b:
                    later.remove(b)
    return pairs
