"""These agents began with a language, or each generation learned it from the one before."""

from collections.abc import Iterator

from ...charts import chart, stored
from ...printing import GENERATION
from ...statistics import LENGTH, SHARE, Unit
from ..comparisons import within
from ..conditions import RunSet
from ..parts import Part, shares, tabulate

PLACE, HEADING = 55, "Transmission"
_SURVIVAL = {
    "Still spoken": ("still_spoken/test", SHARE),
    "Test accuracy": ("accuracy/test", SHARE),
    "Signal length": ("signal_length_by_split/test/all", LENGTH),
}
_UNITS = dict(length=LENGTH, topsim_unpadded=Unit("Correlation", ".3f", -1, 1))
_COLUMNS = {title: (key, _UNITS.get(key, SHARE)) for key, (title, _) in GENERATION.items()}
_TRENDS = dict(topsim_unpadded="topographic similarity", pronoun="the share of pronouns")


def build(run_set: RunSet) -> Iterator[Part]:
    play = run_set.play
    parents = {c: c.settings.get("start_from") for c in play if c.has("still_spoken/")}
    parents |= {c: "the generation before" for c in parents if c.has("generations/")}
    rows = [c.row(_SURVIVAL, **{"Began as": parent}) for c, parent in parents.items()]
    caption = "Still spoken: held-out meanings with a signal that the starting language gave them."
    yield tabulate("survival", "What is left of the starting language", rows, caption)
    once = [c for c in parents if not c.has("generations/")]
    yield shares("What is left of the starting language is {}.", once, "still_spoken/test")

    rows = []
    for c in play:
        count = max(len(run.series("generations", "/generation")) for run in c.runs)
        for n in range(count):
            figures = {t: (f"generations/{n}/{key}", unit) for t, (key, unit) in _COLUMNS.items()}
            rows.append(c.row(figures, Generation=n + 1))
        places = f"in the last generation of {c.quoted}", "in the first"
        for key, words in _TRENDS.items():
            ends = f"generations/{count - 1}/{key}", f"generations/0/{key}"
            change = within(c, "", _UNITS.get(key, SHARE), *ends)
            yield change._replace(places=places).sentence(words)
    caption = (
        "Two measures of regularity: topographic similarity is how far alike meanings have alike "
        "signals, and the grammar is a sketch induced from that generation's speech."
    )
    if not any(c.has("generations/0/topsim") for c in play):  # as in stories
        caption = "Pronouns and zeros are shares of all held-out mentions."
    panels = [stored(t, u, "Generation", "generations", f"/{k}") for t, (k, u) in _COLUMNS.items()]
    yield chart("curves_generations", "Over the generations", caption, play, panels, "generations/")
    yield tabulate("generations", "Each generation", rows, caption)
