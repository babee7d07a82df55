"""A map of two settings."""

import pytest
from fake_runs import Shown, conditions, measures, page_of, play_run, read_csv

from egg_anaphora import report
from egg_anaphora.display.report.map_layout import build_map, default_map

RATES = dict(subject_repeat_rate=0.2, verb_repeat_rate=0.2)


@pytest.fixture
def search(tmp_path):
    """Sparse, with the two repeat rates tied, and one run in the control world."""

    def run(seed, cost, rate, result, **more):
        rates = {"subject_repeat_rate": rate, "verb_repeat_rate": rate}
        play_run(tmp_path, seed, result, length_cost=cost, **rates, **more)

    run(0, 0.0, None, measures())
    run(0, 0.3, 0.2, measures(verdict="inconclusive"))
    run(0, 0.3, 0.5, measures(accuracy=0.9, shorter=1, verdict="elided"))
    run(1, 0.3, 0.5, measures(accuracy=0.8, shorter=2))
    control = measures() | {"false_pairs": measures(shorter=3, verdict="overt")}
    run(0, 0.3, 0.5, control, false_pairing=True)
    return tmp_path


def test_the_map_counts_each_place_and_keeps_the_control_world_apart(search):
    assert default_map(conditions(search)) is None  # it would be mostly empty
    shown = Shown(search, "maps", "length", maps=[axes := ("length_cost", "subject_repeat_rate")])
    columns = *axes, "Runs", "Anaphoric", "Inconclusive", "Shortening", "With"
    rows = shown.rows("map-length_cost-subject_repeat_rate_values", *columns)
    assert [[*row[:5], row[5].split()[0]] for row in rows] == [
        ["0", "unset", "1", "0", "0", "0.00"],
        ["0.3", "0.2", "1", "0", "1", "0.00"],
        ["0.3", "0.5", "2", "1", "0", "1.50"],
        ["0.3", "0.5", "1", "0", "0", "0.00"],
        ["0.3", "0.5", "1", "1", "0", "3.00"],
    ]
    assert rows[-1][-1] == "false_pairing: false pairs as repeats"
    lengths = shown.rows("held_out_length", "Condition", "Fully redundant")
    assert [length for name, length in lengths if "false_pairing" in name] == ["6.00", "3.00"]


def test_the_control_world_is_an_axis_only_on_request(tmp_path):
    for cost, is_control in [(0.0, False), (0.1, False), (0.1, True)]:
        result = measures() | {"false_pairs": measures()}
        play_run(tmp_path, 0, result, length_cost=cost, false_pairing=is_control, **RATES)
    found = conditions(tmp_path)
    assert default_map(found) is None
    assert "true repeats" in build_map(found, "length_cost", "false_pairing").notes[0]


def test_a_map_comes_unasked_only_for_the_conditions_that_cross_two_settings(tmp_path):
    play_run(tmp_path, length_cost=0.15)
    play_run(tmp_path, length_cost=0.05, n_subjects=8, hidden_size=128)
    play_run(tmp_path, length_cost=0.08, n_subjects=24, hidden_size=128, max_len=8)
    assert default_map(conditions(tmp_path)) is None
    for max_len, vocab_size in [(4, 8), (4, 9), (5, 8)]:
        play_run(tmp_path, max_len=max_len, vocab_size=vocab_size, embed_dim=8)
    found = default_map(conditions(tmp_path))
    assert (found.across, found.xs, found.up, found.ys) == ("max_len", [4, 5], "vocab_size", [8, 9])
    assert found.notes == ["Conditions that are not on the map: 3."]


def test_many_other_settings_are_pooled_and_marked(search):
    for size in range(8, 14):
        play_run(search, result=measures(verdict="overt"), hidden_size=size)
    shown = Shown(search, "maps", maps=[("length_cost", "verb_repeat_rate")])
    *_, caption, draw = shown.items["map-length_cost-verb_repeat_rate"]
    figure = draw()
    cells = {text.get_position(): text.get_text() for text in figure.axes[0].texts}
    assert cells == {(0, 0): "6/7*", (1, 1): "0/1?", (1, 2): "1/2"}
    assert "also differ in hidden_size." in caption


def test_map_where_and_out_dir(search, tmp_path_factory, undrawn):
    for size in range(8, 15):
        play_run(search, length_cost=0.3, hidden_size=size, n_meanings=50)
    out = tmp_path_factory.mktemp("out")
    where = ["--where=false_pairing=False", "--where=length_cost=0.30"]
    report.main([str(search), "--map", "hidden_size", "length_cost", *where, f"--out_dir={out}"])
    assert len(read_csv(out, "seeds")) == 10 and not (search / "report.html").exists()
    assert len(read_csv(out, "map-hidden_size-length_cost_values")) == 9
    assert "It shows 8 of 9 conditions" in page_of(out)
