"""What the curves draw, and that every label can be read."""

import json

import matplotlib.style
import pytest
from fake_runs import conditions, measures, play_run, story_run
from layout import faults

from egg_anaphora.reporting import curves, drawing, figures, lettering, maps, page

LONG = "WOMEN AND MEN WHO WERE TOLD MANY MORE WORDS " * 2


@pytest.fixture(autouse=True)
def unsaved(monkeypatch):
    for module in (curves, figures, maps):
        monkeypatch.setattr(module, "finish", lambda figure, *words: figure)
    with matplotlib.style.context(["default", drawing.STYLE]):
        yield


def log(folder, **values):
    lines = [
        {"mode": "test", "epoch": n, "rounds": 100 * n, "acc": 1, "signal_length/all": 5}
        | {key: n * value for key, value in values.items()}
        for n in (1, 2)
    ]
    (folder / "metrics.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def means(figure):
    return {
        axes.get_title()[4:]: [[*line.get_ydata()] for line in axes.lines if line.get_lw() > 1]
        for axes in figure.axes
    }


def test_curves_are_means_over_seeds_of_what_was_logged_and_leave_out_the_rest(tmp_path):
    for seed in (0, 1):
        lengths = {
            "signal_length/non_redundant": 3,
            "signal_length/redundant_subj2=subj1": 1 + seed,
        }
        log(story_run(tmp_path, seed), **lengths, **{"swap/subj2=subj1/follows": seed / 2})
    found, logs = conditions(tmp_path), curves.Logs([])
    assert means(curves.anaphora_curves(found, logs)) == {
        "subj2=subj1\nRepeat saves": [[1.5, 3]],
        "subj2=subj1\nFollows a swap": [[0.25, 0.5]],
    }
    figure = curves.length_curves(found, logs)
    assert [*means(figure).values()] == [[[3, 6], [1.5, 3]]]
    named = [text.get_text() for text in figure.legends[0].texts]
    assert named == ["Non-redundant", "Redundant subj2=subj1"]


def test_no_label_is_cut_off_or_overlaps_however_long(tmp_path):
    for place, max_len in enumerate([3, 4, 5]):
        folder = play_run(tmp_path, label=f"_{place}{LONG}", max_len=max_len, sender_cell="lstm")
        log(folder, **{"signal_length/non_redundant": 3})
    many = dict(context=2, object_repeat_rate=0.1, object_from_subject_rate=0.1, noun_classes=2)
    story_run(tmp_path, label="W" * 300, **many, zipf=1.0, lr=0.0123, hidden_size=99)
    found = conditions(tmp_path)
    drawn = [
        figures.groups_figure(found),
        figures.uniqueness_figure(found),
        curves.length_curves(found, curves.Logs([])),
        maps.map_figure(maps.build_map(found, "max_len", "sender_cell")),
    ]
    assert [faults(figure) for figure in drawn] == [[]] * len(drawn)
    shown = [" ".join(text.get_text().split()) for text in drawn[0].legends[0].texts]
    assert f"_0{LONG}".strip() in shown


def test_the_check_of_labels_can_fail():
    figure, (axes,) = drawing.panels(1, 1)
    axes.set_title("wide " * 60)
    axes.set_xticks([0.5, 0.501], ["one", "other"])
    assert faults(figure) == ["wide " * 60, ("one", "other")]


def test_a_character_gets_a_font_that_has_it_or_is_spelt_out_with_a_warning(tmp_path):
    rare, unknown = "⌓", "\U0003fffd"  # matplotlib's STIX has the first; no font has the second
    run = play_run(tmp_path, result=measures(), label=rare + unknown)
    remarks = []
    with matplotlib.rc_context(page._fonts(conditions(tmp_path), remarks)):
        assert lettering.wrap(rare + unknown, 5) == rare + "[U+3FFFD]"
    assert lettering.wrap(rare, 5) == "[U+2313]"
    assert [(one.run, "[U+3FFFD]" in one.text) for one in remarks] == [(run.name, True)]
