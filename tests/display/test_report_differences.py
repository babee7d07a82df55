"""Effects between conditions: which are compared, how that is said, and how often it is right."""

import json
import re
import shutil

import numpy as np
import pytest
from fake_runs import Shown, conditions, measures, page_of, play_run, read_csv
from scipy import stats
from tiny import ROOT

from benchmarks.differences import rates
from egg_anaphora import analyse, report
from egg_anaphora.display.report.contrasts import find_contrasts
from egg_anaphora.display.statistics import PLAIN, SHARE, excludes_zero, weighted_sum
from egg_anaphora.runs.resolving import resolve

STORED = ROOT / "tests/fixtures/format_3"


def story_run(root, seed, pronouns, **flags):
    folder = shutil.copytree(STORED / "narrative", root / f"{flags}-{seed}")
    config, result = (json.loads((folder / f"{n}.json").read_text()) for n in ("config", "result"))
    settings = resolve("play", dict(world="narrative", random_seed=seed, **flags))
    config |= settings.values() | {"given": settings.chosen, "format_version": 4}
    result["choice"]["all"]["pronoun"] = pronouns
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "result.json").write_text(json.dumps(result))


def compared(root):
    """Each contrast in words, with the chosen settings and weights of its conditions."""
    return {
        " × ".join(one.changes.values()): {
            ",".join(f"{f}={c.settings[f]}" for f in sorted({*c.chosen} - {"world"})): weight
            for c, weight in one.weights.items()
        }
        for one in find_contrasts(conditions(root))
    }


@pytest.fixture
def crossed(tmp_path):
    lengths = {(0.0, 26): 9, (0.3, 26): 3, (0.0, 30): 9, (0.3, 30): 7}
    for (cost, size), length in lengths.items():
        for seed in range(5):
            result = measures(length=length + (seed - 2) / 10)
            play_run(tmp_path, seed, result, length_cost=cost, vocab_size=size)
    return tmp_path


def test_crossed_settings_have_main_effects_and_an_interaction(crossed):
    shown = Shown(crossed, "differences")
    assert shown.findings == [
        "α affects the signal length. vocab_size affects the signal length. "
        "α and vocab_size interact in the signal length."
    ]
    rows = [row for row in shown.items["differences"].rows if row["Measure"] == "Signal length"]
    assert [(row["Change"], row["Where"]) for row in rows] == [
        ("α from 0 to 0.3", "averaged over vocab_size"),
        ("vocab_size from 26 to 30", "averaged over α"),
        ("α from 0 to 0.3 × vocab_size from 26 to 30", None),
    ]
    margin = stats.t.isf(0.025 / 3, 4) * (0.025 / 5) ** 0.5  # nothing but the length has a test
    expected = [(-4, -4 - margin), (2, 2 - margin), (4, 4 - 2 * margin)]
    assert [row["Difference"][:2] for row in rows] == [*map(pytest.approx, expected)]


def test_the_figure_has_each_seed_in_the_row_and_colour_of_its_settings(crossed):
    figure = Shown(crossed, "differences", maps=[("vocab_size", "length_cost")]).figures
    figure = figure["map-vocab_size-length_cost"].draw()
    assert [text.get_text() for text in figure.legends[0].texts] == [" α=0", " α=0.3"]
    rows = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    seeds = [line for line in figure.axes[1].lines if line.get_marker() == "."]
    places = [(rows[round(one.get_ydata()[2])], [*one.get_xdata()]) for one in seeds]
    expected = zip(["vocab_size=26", "vocab_size=30"] * 2, [9, 9, 3, 7], strict=True)
    assert places == [(row, pytest.approx(x + np.arange(-2, 3) / 10)) for row, x in expected]


def test_map_keeps_to_its_two_settings(crossed, tmp_path_factory, undrawn):
    for size in range(8, 18):
        play_run(crossed, hidden_size=size)
    out = tmp_path_factory.mktemp("out")
    flags = ["--map", "length_cost", "hidden_size", "--where=vocab_size=26", f"--out_dir={out}"]
    report.main([str(crossed), *flags])
    assert len(read_csv(out, "seeds")) == 20 and not (crossed / "report.html").exists()
    assert "It shows 8 of 11 conditions" in page_of(out)
    shown = Shown(crossed, "differences", maps=[("length_cost", "vocab_size")])
    assert not any("hidden_size" in change for (change,) in shown.rows("differences", "Change"))


def test_one_change_at_a_time_is_compared_with_the_base_whatever_follows_it(tmp_path, undrawn):
    changes = [{}, dict(one_way=True), dict(equal_names=True), dict(cue=0.0)]
    changes += [dict(n_agents=4), dict(n_agents=8)]
    for flags in changes:
        for seed in range(4):
            story_run(tmp_path, seed, 0.3 + 0.2 * ("one_way" in flags) + seed / 200, **flags)
    base = resolve("play", dict(world="narrative")).values()
    assert compared(tmp_path) == {
        f"{f} from {base[f]} to {x:g}".replace("False to 1", "false to true"): {
            "": -1,
            f"{f}={x}": 1,
        }
        for flags in changes
        for f, x in flags.items()
    }
    report.main([str(tmp_path)])
    page = re.sub(r"<style.*</style>", "", page_of(tmp_path), flags=re.DOTALL)
    opening = '"answer">one_way affects the share of pronouns. The seeds show no reliable effect'
    assert opening in page
    files = [path.read_text(encoding="utf-8") for path in (tmp_path / "report").glob("*.csv")]
    assert not re.search(r"(Table|Figure) \d|\bpaper\b|Published|Efficiency", page + "".join(files))


def test_a_setting_is_crossed_with_one_that_its_preset_changes(tmp_path):
    for cue in (0.0, 0.25):
        for equal_names in (False, True):
            story_run(tmp_path, 0, 0.3, cue=cue, equal_names=equal_names)
    *_, interaction = found = compared(tmp_path).values()
    assert [len(weights) for weights in found] == [4, 4, 4]
    assert interaction["cue=0.0"] == interaction["cue=0.25,equal_names=True"]


def test_settings_that_only_change_together_are_one_change(tmp_path):
    for rate in (0.2, 0.5):
        play_run(tmp_path, subject_repeat_rate=rate, verb_repeat_rate=rate)
    change = "subject_repeat_rate / verb_repeat_rate from 0.2 / 0.2 to 0.5 / 0.5"
    assert [*compared(tmp_path)] == [change]


def test_single_seeds_are_described_and_users_measures_compared(tmp_path):
    for cost, length, mine in [(0.0, 9, 1), (0.3, 2, 3)]:
        play_run(tmp_path, 0, measures(length=length) | {"measures": {"a": mine}}, length_cost=cost)
    shown = Shown(tmp_path, "differences")
    assert shown.said.startswith("The conditions range in the signal length from 2.00 in “α=0.3”")
    assert shown.rows("differences", "Measure", "Difference")[-1] == ["Measure “a”", "2.000"]


@pytest.mark.parametrize("spec", [".1%", ".2f", ".0f", ",.1f", "f", "g"])
@pytest.mark.parametrize("size", [1e-2, 1e-5, 1e-9, 1e-15])
def test_a_difference_that_is_reliable_never_reads_as_zero(spec, size):
    samples = 0.5 + size * np.array([[0, 0.01, 0.02, 0.03], [1, 1.01, 1.02, 1.03]])
    found = SHARE._replace(spec=spec).legible(weighted_sum([-1, 1], samples, SHARE, 1))
    assert excludes_zero(found) == (size > 1e-12)
    assert size < 1e-12 or all(re.search("[1-9]", format(x, found.spec)) for x in found[:3])


def test_seeds_that_agree_may_do_so_by_chance():
    def is_reliable(*samples):
        return excludes_zero(weighted_sum([-1, 1], samples, PLAIN, 4))

    assert not is_reliable([0] * 3, [1] * 3) and is_reliable([0] * 5, [1] * 5)
    assert not is_reliable([200] * 3, [198, 199] * 5)


@pytest.mark.parametrize(
    ("design", "noise", "seeds"),
    [
        ("crossed", "unequal", (3, 10)),
        ("two", "shared seeds", (5,)),
        ("one at a time", "near 100%", (5,)),
        ("two", "of 200 items", (3, 10)),
        ("two", "yes or no", (10,)),
    ],
)
def test_intervals_cover_a_known_effect_and_few_reports_find_a_false_one(design, noise, seeds):
    present, absent = (rates(design, noise, seeds, effect, 100) for effect in (True, False))
    assert present.all_cover >= 0.95 and absent.found <= 0.05
    assert present.found > 0.9 or 3 in seeds


def test_generations_of_stories_have_their_pronouns_and_zeros(tmp_path, capsys):
    run, path = STORED / "generations", tmp_path / "chain.csv"
    shown = Shown(run, "survival")
    assert shown.rows("generations", "Pronouns", "Zeros") == [["6.2%", "0.0%"], ["12.5%", "6.2%"]]
    curves = {
        axes.get_title(): axes.lines[0] for axes in shown.items["curves_generations"].draw().axes
    }
    assert [*curves["(c) Pronouns"].get_ydata()] == [0.0625, 0.125] and "(d) Zeros" in curves

    analyse.main([str(run), f"--csv={path}"])
    assert re.search(r"2 +50.0% +3.00 +12.5% +6.2%", capsys.readouterr().out)
    assert path.read_text().splitlines()[::2] == [
        "generation,accuracy,length,inherited,name,pronoun,zero,other",
        "2,0.5,3,0.55,0.25,0.125,0.0625,0.5625",
    ]
    with pytest.raises(SystemExit):
        analyse.main([str(STORED / "narrative"), f"--csv={tmp_path / 'none.csv'}"])
    assert "has one generation" in capsys.readouterr().err
