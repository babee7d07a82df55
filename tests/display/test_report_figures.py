"""What the curves draw, and that every label can be read."""

import json

import matplotlib.style
import pytest
from fake_runs import Shown, measures, play_run, story_run
from layout import faults
from matplotlib.figure import Figure

from egg_anaphora.display import figures
from egg_anaphora.display.report import page

LONG = "WOMEN AND MEN WHO WERE TOLD MANY MORE WORDS " * 2 + r"$\frac$"


@pytest.fixture(autouse=True)
def styled():
    with matplotlib.style.context(["default", figures.STYLE]):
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
        " ".join(axes.get_title().split()[1:]): [
            [*line.get_ydata()] for line in axes.lines if line.get_lw() > 1
        ]
        for axes in figure.axes
    }


def test_curves_are_means_over_seeds_of_what_was_logged_and_leave_out_the_rest(tmp_path):
    for seed in (0, 1):
        lengths = {
            "signal_length/non_redundant": 3,
            "signal_length/redundant_subj2=subj1": 1 + seed,
        }
        log(story_run(tmp_path, seed), **lengths, **{"swap/subj2=subj1/follows": seed / 2})
    items = Shown(tmp_path, "anaphora", "length").items
    assert means(items["curves_anaphora"].draw()) == {
        "subj2=subj1: a repeat": [[1.5, 3]],
        "subj2=subj1: follows a swap": [[0.25, 0.5]],
    }
    assert means(items["curves_length"].draw()) == {
        "Non-redundant": [[3, 6]],
        "Redundant subj2=subj1": [[1.5, 3]],
    }


def test_dots_are_each_seed_their_interval_and_their_mean_in_the_row_of_their_name(tmp_path):
    for seed in range(3):
        play_run(tmp_path, seed, measures(bigram=0.1 + 0.1 * seed))
    plain, subject, _ = Shown(tmp_path, "ambiguity").items["figure5"].draw().axes
    assert subject.get_title() == "(b) subj2 repeats subj1"
    row = [label.get_text() for label in plain.get_yticklabels()].index("subj2")
    drawn = [list(line.get_xdata()) for line in subject.lines if line.get_ydata()[0] == row]
    half = 4.302653 * 0.01 / 3**0.5
    expected = [0.02, 0.03, 0.04], [0.03 - half, 0.03 + half], [0.03]
    assert drawn == [pytest.approx(values) for values in expected]


def test_no_label_is_cut_off_or_overlaps_however_long(tmp_path):
    for place, max_len in enumerate([3, 4]):
        folder = play_run(tmp_path, label=f"_{place}{LONG}", max_len=max_len, sender_cell="lstm")
        log(folder, **{"signal_length/non_redundant": 3})
    many = dict(context=2, object_repeat_rate=0.1, object_from_subject_rate=0.1, noun_classes=2)
    story_run(tmp_path, label="W" * 300, **many, zipf=1.0, lr=0.0123, hidden_size=99)
    shown = Shown(tmp_path, "anaphora", "length", "differences", maps=[("max_len", "sender_cell")])
    figures = Shown(tmp_path, "differences").figures | shown.figures
    names = "curves_length", "answer", "map-max_len-sender_cell", "differences"
    drawn = [figures[name].draw() for name in names]
    assert [faults(figure) for figure in drawn] == [[]] * len(drawn)
    shown = [" ".join(text.get_text().split()) for text in drawn[0].legends[0].texts]
    assert f"_0{LONG}".strip() in shown


def test_the_check_of_labels_can_fail():
    axes = (figure := Figure()).subplots()
    axes.set_title("wide " * 60)
    axes.set_xticks([0.5, 0.501], ["one", "other"])
    assert faults(figure) == ["wide " * 60, ("one", "other")]


def test_a_character_gets_a_font_that_has_it_or_is_spelt_out_with_a_warning(tmp_path, undrawn):
    rare, unknown = "⌓", "\U0003fffd"  # matplotlib's STIX has the first; no font has the second
    with matplotlib.rc_context({"font.family": figures.choose_fonts(rare + unknown)[0]}):
        assert figures.wrap(rare + unknown, 5) == rare + "[U+3FFFD]"
    assert figures.wrap(rare, 5) == "[U+2313]"
    play_run(tmp_path, label=rare + unknown)
    ((_, warning),) = page.build_report(Shown(tmp_path).run_set, "").notes
    assert warning.startswith(f"no font here has {unknown!r}")
