"""These agents tell the texts of a corpus. They are given who is mentioned when, and never the
forms that people chose. On held-out texts, do they shorten the mentions that people reduced to a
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
from ...registry import Result
from .. import choice_figure
from ..measures.choice import FACTORS
from ..measures.mentions import FORMS
from ..measures.people import CAPTION, PREDICTORS, contrast, parts_of, sentence

PLACE, HEADING = 12, "Agents and people"
_AUC = Unit("AUC for people's reductions", ".3f", 0, 1)
_GAIN = Unit("Agents less recency", ".3f", -1, 1)
_DRAWN = "recency_auc", "auc", "fitted_auc"
_INTERVALS = (
    "Intervals are over seeds and texts, or over seeds alone where fewer than three texts are "
    "held out."
)
_SHARES = "Held-out third persons. People's forms are the same for every seed."
Scores = dict[str, dict[str, Interval | None]]  # by language, and then by heading


def build(run_set: RunSet) -> Iterator[Part]:
    told = [c for c in run_set.play + run_set.learn if c.has("people/auc")]
    if not told:
        return
    scores = {c: _scores(c) for c in told}
    for c in told:
        gain, margin = next(iter(scores[c].values()))[_GAIN.label], None
        if gain and c.has("people/margins/gain"):
            margin = 0 if gain.high is None else gain.high - gain.mean
        means = {key: c[f"people/{key}"].mean() for key in PREDICTORS if c.has(f"people/{key}")}
        choices = [run.result["people"]["choice"] for run in c.runs]
        shares = contrast(choices[0]["people"], [one["agents"] for one in choices])
        yield f"{shares}{sentence(dict.fromkeys(PREDICTORS) | means, margin)[:-1]} (in {c.quoted})."
    forms: dict[str, list[Result]] = {}
    for c in leading(told):
        choices = [run.result["people"]["choice"] for run in c.runs]
        if (people := [one["people"] for one in choices[:1]]) not in forms.values():
            forms[f"People, in the texts of {c.quoted}" if forms else "People"] = people
        forms[f"Agents: {c.label}"] = [one["agents"] for one in choices]
    caption = f"{choice_figure.CAPTION} These are held-out third persons, averaged over seeds."
    yield Picture("people", "People and agents", caption, partial(choice_figure.draw_choice, forms))

    yield tabulate("people_shares", "The values of that figure", _share_rows(told), _SHARES)

    caption = f"{CAPTION} {_INTERVALS}"
    shown = {c.label: scores[c] for c in leading(told)}
    yield Picture("people_auc", "Who predicts people?", caption, partial(_draw, shown))
    rows = [c.row({}, Language=name, **row) for c in told for name, row in scores[c].items()]
    yield tabulate("people_by_language", "Agents and people, by language", rows, caption)


def _share_rows(conditions: list[Condition]) -> Iterator[Row]:
    for c, who, factor in product(conditions, ("people", "agents"), FACTORS):
        for level, shares in c.runs[0].result["people"]["choice"][who][factor].items():
            path = f"people/choice/{who}/{factor}/{level}"
            forms = {form.title(): (f"{path}/{form}", SHARE) for form in FORMS}
            yield c.row(forms, Who=who, By=FACTORS[factor], Is=level, Mentions=shares["n"])


def _scores(c: Condition) -> Scores:
    runs, scores = [parts_of(run.result["people"]) for run in c.runs], {}
    for language in dict.fromkeys(name for parts in runs for name in parts):
        seeds = [one[language] for one in runs if one.get(language, {}).get("auc") is not None]
        seeds = [seed | {"gain": seed["auc"] - seed["recency_auc"]} for seed in seeds]
        scores[language] = {PREDICTORS[key]: _interval(seeds, key, _AUC) for key in PREDICTORS}
        scores[language][_GAIN.label] = _interval(seeds, "gain", _GAIN)
    return scores


def _interval(seeds: list[Result], key: str, unit: Unit) -> Interval | None:
    """Seeds and texts are taken as independent sources of error, so their squares add up."""
    if (found := interval(seed[key] for seed in seeds)) is None:
        return None
    margins = [seed["margins"][key] for seed in seeds if key in seed["margins"]]
    over_texts = math.sqrt(sum(margin**2 for margin in margins) / max(1, len(margins)))
    margin = math.hypot(over_texts, 0 if found.high is None else found.high - found.mean)
    if margin < 1e-9:  # a baseline, which is the same for every seed
        return found._replace(low=None, high=None)
    return found._replace(
        low=max(found.mean - margin, unit.low), high=min(found.mean + margin, unit.high)
    )


def _draw(conditions: dict[str, Scores]) -> Figure:
    heights = [0.6 + 0.3 * len(scores) for scores in conditions.values()]
    figure = Figure((WIDTH, 0.5 + sum(heights)), layout="constrained")
    grid = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (label, scores) in zip(grid, conditions.items(), strict=True):
        for number, heading in enumerate(PREDICTORS[key] for key in _DRAWN):
            style = dict(color=COLOURS[(7, 0, 1)[number]], label=heading)
            for place, row in enumerate(scores.values()):
                if found := row[heading]:
                    y, ends = place + 0.2 * (number - 1), [found.low, found.high]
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
