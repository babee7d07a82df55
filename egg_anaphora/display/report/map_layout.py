"""Which conditions stand where on a map of two settings."""

import itertools
from typing import NamedTuple

from ...errors import InputError
from .conditions import Condition, families, rank, varying
from .finished_runs import Setting
from .naming import spell_settings

MAX_VALUES = 20  # along one side
MAX_LAYERS = 3
_N_TRIED = 5  # settings, as the axes of a map that nobody asked for
_CONTROL = "false_pairing"


class Map(NamedTuple):
    across: str
    up: str
    xs: list[Setting]
    ys: list[Setting]
    places: list[tuple[str, Setting, Setting, list[Condition]]]  # a layer's title, x, y, conditions
    notes: list[str]  # on the other settings


def default_map(play: list[Condition]) -> Map | None:
    """Of the two settings with most values that were crossed, and the conditions that cross them.

    Crossed means that over half of their pairs of values were run, with all else the same.
    """

    def alike(*axes: str) -> list[list[Condition]]:
        return families(play, *axes, *_tied(play, *axes))

    names = [n for n in _swept(play) if n != _CONTROL and len(_values(play, n)) <= MAX_VALUES]
    names = [name for name in names if any(len(_values(f, name)) > 1 for f in alike(name))]
    for across, up in itertools.combinations(names[:_N_TRIED], 2):
        xs, ys = (_values(max(alike(across, up), key=len), axis) for axis in (across, up))
        if min(len(xs), len(ys)) < 2 or up in _tied(play, across):
            continue
        crossed = []
        for family in alike(across, up):
            inside = [
                c for c in family if c.settings.get(across) in xs and c.settings.get(up) in ys
            ]
            if len(inside) > len(xs) * len(ys) / 2:
                crossed += inside
        if crossed:
            found = build_map([c for c in play if c in crossed], across, up)
            if n_others := len(play) - len(crossed):
                found.notes.append(f"Conditions that are not on the map: {n_others}.")
            return found
    return None


def build_map(play: list[Condition], across: str, up: str) -> Map:
    """A few combinations of the other settings get a layer each; more than that are pooled."""
    mapped = [across, up, *_tied(play, across, up)]
    sets = families(play, *mapped)
    if len(sets) > MAX_LAYERS:  # a control is never pooled with the true world
        controls = [c for c in play if c.settings.get(_CONTROL) and _CONTROL not in mapped]
        sets = [side for side in ([c for c in play if c not in controls], controls) if side]
    others = [name for name in _swept(play) if name not in mapped]
    pooled = [name for name in others if any(name in _swept(some) for some in sets)]
    sets.sort(key=lambda some: bool(some[0].settings.get(_CONTROL)))
    xs, ys, places = _values(play, across), _values(play, up), []
    for some in sets:
        title = spell_settings(some[0].settings, [name for name in others if name not in pooled])
        layers = {title: some}
        if all(c.has("false_pairs/") for c in some):
            layers = {f"{title or _CONTROL}: true repeats": some}
            layers[f"{title or _CONTROL}: false pairs as repeats"] = [c.false_pairs() for c in some]
        for (title, layer), x, y in itertools.product(layers.items(), xs, ys):
            if there := [
                c for c in layer if (c.settings.get(across), c.settings.get(up)) == (x, y)
            ]:
                places.append((title, x, y, there))
    notes = [f"The runs also differ in {', '.join(pooled)}."] if pooled else []
    if _CONTROL in (across, up):
        notes.append("Every place is measured on true repeats, also in the control world.")
    for axis in (across, up):
        notes += [f"Throughout, {name} equals {axis}." for name in _tied(play, axis)]
    return Map(across, up, xs, ys, places, notes)


def check_axes(play: list[Condition], across: str, up: str) -> None:
    if not play:
        raise InputError("--map needs finished runs of play, and there are none; leave it out")
    if across == up:
        raise InputError(f"--map names {across} twice; give two different settings")
    for name in (across, up):
        if not (name.isidentifier() and any(name in c.settings for c in play)):
            choice = ", ".join(_swept(play)) or "nothing but the seed"
            raise InputError(f"--map can't use {name!r}; these runs differ in {choice}")
        if (n_values := len(_values(play, name))) > MAX_VALUES:
            raise InputError(
                f"--map {name} has {n_values} values, and the limit is {MAX_VALUES}; "
                "choose some with --where"
            )


def _swept(play: list[Condition]) -> list[str]:
    """The settings that were varied in their own right, those with most values first."""
    chosen = {flag for c in play for flag in c.chosen if flag.isidentifier()}
    names = [name for name in varying(c.settings for c in play) if name in chosen]
    return sorted(names, key=lambda name: -len(_values(play, name)))


def _values(play: list[Condition], name: str) -> list[Setting]:
    return sorted({condition.settings.get(name) for condition in play}, key=rank)


def _tied(play: list[Condition], *axes: str) -> list[str]:
    """The settings that move with an axis, as the two repeat rates often do."""
    return [
        name
        for name, axis in itertools.product(_swept(play), axes)
        if name not in axes and all(c.settings.get(name) == c.settings.get(axis) for c in play)
    ]
