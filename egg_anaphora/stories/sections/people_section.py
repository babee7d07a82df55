"""These agents tell the texts of a corpus. They are given who is mentioned when, and never the
forms that people chose. On held-out texts, do they reduce the mentions that people reduced to a
pronoun or a zero?
"""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product

from matplotlib.figure import Figure

from ...display.charts import COLOURS, MARKERS, Picture, leading
from ...display.figures import WIDTH, wrap
from ...display.report.conditions import Condition, RunSet
from ...display.report.parts import Part, tabulate
from ...display.statistics import SHARE, Unit, interval
from ...display.tables import Interval, Row
from .. import choice_figure
from ..measures.choice import FACTORS, FormShares
from ..measures.mentions import FORMS
from ..measures.people import CAPTION, PREDICTORS, Aucs, People, sentence
from ..measures.reference import Reference

PLACE, HEADING = 12, "Agents and people"
_AUC = Unit("AUC for people's reductions", ".3f", 0, 1)
_GAIN = Unit("Gain", ".3f", -1, 1)
_DRAWN = {"recency_auc": 7, "rule_auc": 2, "auc": 0, "fitted_auc": 1}  # with places in COLOURS
_CAPTION = (
    f"{CAPTION} Intervals are over texts, if three or more are held out, and over seeds, if there "
    "are several. A run without the rule's score ranked by expected length; analyse scores it anew."
)
_SHARES = "Held-out third persons. People's forms are the same for every seed."
Scores = dict[str, dict[str, Interval | None]]  # by language, and then by heading


def build(run_set: RunSet) -> Iterator[Part]:
    seeds: dict[Condition, list[People]] = {}
    for c in (c for c in run_set.play + run_set.learn if c.has("people/")):
        runs = [run for run in c.runs if (one := Reference.read(run.result)) and not one.failure]
        found = [*filter(None, (People.read(run.result) for run in runs))]
        if found:
            seeds[Condition(c.label, runs)] = found
            yield f"{_finding(found)} That is for {c.quoted}, in {c.share(len(found))}."
        if n_failed := len(c.runs) - len(runs):
            who = f"In {c.share(n_failed)}, the agents of {c.quoted}"
            yield f"{who} understand too little to be compared with people."
    if not seeds:
        return
    forms: dict[str, list[FormShares]] = {}
    for c in leading([*seeds]):
        if (people := [seeds[c][0].choice["people"]]) not in forms.values():
            forms[f"People, in the texts of {c.quoted}" if forms else "People"] = people
        forms[f"Agents: {c.label}"] = [one.choice["agents"] for one in seeds[c]]
    caption = f"{choice_figure.CAPTION} These are held-out third persons, averaged over seeds."
    yield Picture("people", "People and agents", caption, partial(choice_figure.draw_choice, forms))
    yield tabulate("people_shares", "The values of that figure", _share_rows(seeds), _SHARES)

    scores = {c: _scores(found) for c, found in seeds.items()}
    shown = {c.label: scores[c] for c in leading([*seeds])}
    yield Picture("people_auc", "Who predicts people?", _CAPTION, partial(_draw, shown))
    rows = [c.row({}, Language=name, **row) for c in seeds for name, row in scores[c].items()]
    yield tabulate("people_by_language", "Agents and people, by language", rows, _CAPTION)


def _finding(seeds: list[People]) -> str:
    found = {key: _interval([*seeds], key, _AUC) for key in PREDICTORS}
    gain, margin = _interval([*seeds], "gain", _GAIN), None
    if gain and "gain" in seeds[0].margins:
        margin = 0 if gain.high is None else gain.high - gain.mean
    said = sentence({key: one and one.mean for key, one in found.items()}, margin)
    over = "held-out texts and seeds" if len(seeds) > 1 else "held-out texts"
    return said if margin is None else f"{said} The interval is over {over}."


def _share_rows(seeds: dict[Condition, list[People]]) -> Iterator[Row]:
    for c, who, factor in product(seeds, ("people", "agents"), FACTORS):
        for level, shares in getattr(seeds[c][0].choice[who], factor).items():
            path = f"people/choice/{who}/{factor}/{level}"
            forms = {form.title(): (f"{path}/{form}", SHARE) for form in FORMS}
            yield c.row(forms, Who=who, By=FACTORS[factor], Is=level, Mentions=shares["n"])


def _scores(seeds: list[People]) -> Scores:
    runs, scores = [one.parts() for one in seeds], {}
    for language in dict.fromkeys(name for parts in runs for name in parts):
        found = [parts[language] for parts in runs if language in parts]
        scores[language] = {PREDICTORS[key]: _interval(found, key, _AUC) for key in PREDICTORS}
        scores[language][_GAIN.label] = _interval(found, "gain", _GAIN)
    return scores


def _interval(seeds: list[Aucs], key: str, unit: Unit) -> Interval | None:
    """Seeds and texts are taken as independent sources of error, so their squares add up."""
    if (found := interval(getattr(seed, key) for seed in seeds)) is None:
        return None
    margins = [seed.margins[key] for seed in seeds if key in seed.margins]
    over_texts = math.sqrt(sum(margin**2 for margin in margins) / max(1, len(margins)))
    margin = math.hypot(over_texts, 0 if found.high is None else found.high - found.mean)
    if margin < 1e-9:  # a baseline, which is the same for every seed
        return found._replace(low=None, high=None)
    return found._replace(
        low=max(found.mean - margin, unit.low), high=min(found.mean + margin, unit.high)
    )


def _draw(conditions: dict[str, Scores]) -> Figure:
    heights = [0.6 + 0.36 * len(scores) for scores in conditions.values()]
    figure = Figure((WIDTH, 0.5 + sum(heights)), layout="constrained")
    grid = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (label, scores) in zip(grid, conditions.items(), strict=True):
        for number, (key, colour) in enumerate(_DRAWN.items()):
            style = dict(color=COLOURS[colour], label=PREDICTORS[key])
            for place, row in enumerate(scores.values()):
                if found := row[PREDICTORS[key]]:
                    y, ends = place + 0.2 * (number - 1.5), [found.low, found.high]
                    axes.plot(found.mean, y, MARKERS[number], **style)
                    axes.plot(ends, [y, y], color=style["color"], linewidth=1.1)
        for place in range(1, len(scores)):
            axes.axhline(place - 0.5, color="0.9", linewidth=0.6, zorder=0)
        axes.axvline(0.5, color="0.6", linewidth=0.6, linestyle="--", zorder=0)
        axes.set_yticks(range(len(scores)), [wrap(language, 1.4) for language in scores])
        axes.set_ylim(len(scores) - 0.5, -0.5)
        axes.set_title(wrap(label, WIDTH - 1.5), loc="left")
    grid[-1].set_xlabel(_AUC.label)
    handles, labels = grid[0].get_legend_handles_labels()
    legend = dict(zip(labels, handles, strict=True))
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=len(_DRAWN))
    return figure
