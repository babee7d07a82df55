import csv
import io
import itertools
import json
import re
import shutil
from functools import partial

import pytest
from fake_runs import conditions, learn_run, measures, perfect_from, play_run, texts
from matplotlib.figure import Figure

from egg_anaphora import learn, play, report
from egg_anaphora.reporting import comparisons, figures, maps, tables
from egg_anaphora.reporting.conditions import families
from egg_anaphora.reporting.formats import Row, Table, to_csv, to_latex, to_markdown
from egg_anaphora.reporting.learnability import add_figure_4
from egg_anaphora.reporting.statistics import Interval

T_2 = 4.302653  # t(0.975) with 2 degrees of freedom


def read(root, name):
    with (root / "report" / f"{name}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture
def undrawn(monkeypatch):
    """Figures are built but not rendered, which is most of a report's time."""
    monkeypatch.setattr(Figure, "savefig", lambda *args, **options: None)


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    root = tmp_path_factory.mktemp("paper")
    for seed in range(3):
        for language, epoch in [("no_elision", 1), ("pronoun", 3), ("pro_drop", 6)]:
            learn_run(root / "first", language, seed, perfect_from(epoch + seed))
        free = measures(length=8 + seed, bigram=0.1 + 0.1 * seed, control=0.1)
        pressed = measures(length=4 + seed, shorter=1 + seed, verdict=["none", "elided"][seed > 0])
        play_run(root / "second" / "deep", seed, free)
        play_run(root, seed, pressed, length_cost=0.15)
    report.main([str(root)])
    return root


def test_the_page_is_self_contained_and_every_file_that_it_links_exists(paper):
    page = (paper / "report.html").read_text(encoding="utf-8")
    assert "15 finished runs in 5 conditions" in page and "<b>fast</b> recipe" in page
    assert set(re.findall(r'src="([^,]*),', page)) == {"data:image/png;base64"}
    assert "<script" not in page and "<link" not in page and str(paper) not in page
    links = set(re.findall(r'href="([^#"]+)"', page))
    assert links == {f"report/{path.name}" for path in (paper / "report").glob("[!.]*")}
    for name in ("figure4", "figure5", "uniqueness", "curves_learn", "curves_play", "groups"):
        assert (paper / "report" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        pdf = (paper / "report" / f"{name}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf


def test_tables_1_to_3_hold_our_intervals_and_the_published_values(paper):
    rows = read(paper, "table1")
    assert [row["Epochs"] for row in rows] == ["2", "11.3", "4", "15.3", "7", "24.3"]
    assert float(rows[0]["Epochs high"]) == pytest.approx(2 + T_2 / 3**0.5, abs=1e-4)
    ours, published = read(paper, "table2")[6:8]
    assert ours["Condition"] == "alpha=0 (Control)"
    assert (ours["Bigram"], ours["Trigram"], published["Bigram"]) == ("0.2", "", "0.148")
    ours, published = read(paper, "table3")[2:]
    assert (ours["Non-redundant"], ours["Fully redundant"]) == ("5", "3")
    assert (published["Fully redundant"], published["Fully redundant low"]) == ("9.35", "9.09")


def test_each_claim_has_its_test(paper):
    def t(name, place):
        row = read(paper, f"tests_{name}")[place]
        return row["Comparison"], pytest.approx(float(row["t"]), abs=1e-3), int(row["df"])

    pooled, single = (2 / 3) ** 0.5, (1 / 3) ** 0.5  # errors of samples whose spread is 1
    assert t("learnability", 0) == ("epochs to 100%", -2 / pooled, 4)
    assert read(paper, "tests_learnability")[2]["Published"] == "t(18) = -6.19, p < 0.05"
    assert t("figure4", 0) == ("subj2: repeated - non-redundant", 7 / single, 2)
    assert t("figure5", 1) == ("verb2: repeated - non-redundant", 2 / single, 2)
    assert t("uniqueness", 1) == ("bigram uniqueness - 0", 2 / single, 2)
    assert t("control", 10) == ("bigram uniqueness - its control", 0.5 / single, 2)
    assert t("length", 0) == ("all meanings", 4 / pooled, 4)
    assert t("length", -1) == ("fully redundant - non-redundant", -2 / single, 2)


def test_all_the_latex_is_plain_enough_for_pdflatex(paper):
    for path in (paper / "report").glob("*.tex"):
        assert {c for c in path.read_text(encoding="utf-8") if not c.isascii()} <= set("“”‘’")


def test_the_page_opens_with_the_findings(paper):
    page = (paper / "report.html").read_text(encoding="utf-8")
    said = (paper / "report" / "findings.md").read_text(encoding="utf-8")
    for sentence in [
        "needs 2.0 epochs in “No Elision”, 4.0 epochs in “Pronoun” and 7.0 epochs in “Pro-drop”.",
        "4.0 symbols shorter in “α=0.15 (+Efficiency)” than in “α=0 (Control)” (p = 0.008)",
        "is 0.150 for repeats and 0.100 for false pairings, which may be chance (p = 0.478).",
        "No anaphora is found in “α=0 (Control)” (3 of 3 seeds) and “α=0.15 (+Efficiency)” (1 of 3",
        "A repeated subject is left out in 2 of 3 seeds and makes the signal 0.5 symbols shorter.",
    ]:
        assert sentence in said and page.index(sentence) < page.index("<table")


def test_verdicts_examples_and_seeds(paper):
    row = read(paper, "anaphora")[-1]
    assert (row["Anaphoric"], row["Subject"], row["Shortening"]) == ("2", "2 elided, 1 none", "2")
    assert [row["Subject"] for row in read(paper, "verdicts")[-3:]] == ["none", "elided", "elided"]
    assert [(row["Signal"], row["Understood"]) for row in read(paper, "examples")[:3]] == [
        ("1 2 3 4", "yes"),
        ("1 2 4", "Mary sits and Ada reads"),
        ("1 2", "yes"),
    ]
    seeds = read(paper, "seeds")
    assert len(seeds) == 15 and seeds[-1]["signal_length/fully_redundant"] == "3"
    assert seeds[1]["figure4_epoch"] == "7"
    assert seeds[1]["figure4_ambiguity/redundant_verb/verb2"] == "0.14"


def test_figure_5_draws_each_mean_and_interval_in_its_panel(paper, monkeypatch):
    monkeypatch.setattr(figures, "finish", lambda figure, *words: figure)
    panel = figures.figure_5(conditions(paper)[:1]).axes[1]
    assert panel.get_title().split() == ["(b)", "Redundant", "subject"]
    at_subj2 = [list(line.get_ydata()) for line in panel.lines if line.get_xdata()[0] == 2]
    half = T_2 * 0.01 / 3**0.5
    expected = [0.02, 0.03, 0.04], [0.03 - half, 0.03 + half], [0.03]
    assert at_subj2 == [pytest.approx(values) for values in expected]


def test_uniqueness_under_pressure_is_compared_with_the_matching_control(tmp_path):
    for seed in range(3):
        for size, cost, bigram in [(8, 0.0, 0.0), (9, 0.0, 0.1), (9, 0.3, 0.4), (10, 0.3, 0.9)]:
            result = measures(bigram=bigram + seed / 10)
            play_run(tmp_path, seed, result, hidden_size=size, length_cost=cost)
    rows = texts(comparisons.uniqueness_tests(conditions(tmp_path)))
    (row,) = [row for row in rows if row[1] == "bigram uniqueness"]
    assert row[0] == "α=0.3, hidden_size=9 − α=0, hidden_size=9"
    assert row[3:] == ["0.300 ± 0.227", "3.67", "4", "0.021"]


def test_conditions_are_named_by_what_differs_and_only_the_papers_get_its_values(tmp_path):
    play_run(tmp_path, 0)
    play_run(tmp_path, 1, engine="builtin", n_threads=2)
    play_run(tmp_path, recipe="paper")
    play_run(tmp_path, n_subjects=5)
    play_run(tmp_path, length_cost=0.15, shared_embeddings=True)
    play_run(tmp_path, length_cost=0.15, uniqueness_top=0)
    found = conditions(tmp_path)
    assert {c.label: (len(c.runs), c.paper_name) for c in found} == {
        "α=0 (Control)": (2, "Control"),
        "α=0 (Control), recipe=paper": (1, "Control"),
        "α=0.15 (+Efficiency), uniqueness_top=0": (1, "+Efficiency"),
        "α=0, n_subjects=5": (1, None),
        "α=0.15, shared_embeddings": (1, None),
    }
    assert sum(row.published for row in tables.table_2(found).rows) == 2
    assert sum(row.published for row in tables.table_3(found).rows) == 3


def test_a_run_that_never_got_there_counts_and_is_named(tmp_path):
    learn_run(tmp_path, "pronoun", 0, [0.5, 1, 0.9, 1, 1])
    learn_run(tmp_path, "pro_drop", 0, [0.5, 0.5, 1, 1, 1])
    learn_run(tmp_path, "pronoun", 1, [0.5, 1, 1, 1, 1])
    never = learn_run(tmp_path, "pro_drop", 1, [0.5] * 5)
    found = conditions(tmp_path, "learn")
    assert texts(tables.table_1(found))[2] == ["Pro-drop (at least)", "2", "1", "4.5 ± 19.1"]
    assert "a lower bound in 1 of the runs" in texts(comparisons.learnability_tests(found))[0][1]
    assert never.name in [remark.run for remark in add_figure_4(found)]
    assert [c.values("figure4_epoch") for c in found] == [[4, 5], [4, 5]]


def test_a_value_that_some_seeds_lack_says_how_many_have_it(tmp_path):
    play_run(tmp_path, 0, measures() | {"signal_uniqueness": {"bigram": None}})
    play_run(tmp_path, 1)
    assert texts(tables.table_2(conditions(tmp_path)))[0][3:] == ["0.200 (n = 1)", "–"]


def test_runs_that_cannot_count_are_named_and_the_rest_reported(tmp_path, capsys, undrawn):
    runs = [play_run(tmp_path, seed) for seed in range(11)]
    (runs[0] / "language.csv").write_text("")
    (runs[1] / "metrics.jsonl").write_text("{\n")
    (runs[2] / "result.json").unlink()
    (runs[3] / "result.json").write_text('{"accuracy": ')
    (runs[4] / "result.json").write_text("{}")
    edit(runs[5] / "result.json", signal_length={"all": "long"})
    edit(runs[6] / "result.json", signal_length={"all": float("nan")})
    edit(runs[7] / "config.json", format_version=99)
    edit(runs[8] / "config.json", max_len=[1])
    (runs[9] / "config.json").unlink()
    edit(runs[10] / "result.json", warnings=["the sender ended silent"])
    shutil.copytree(runs[10], tmp_path / "twin")
    (tmp_path / "loop").symlink_to(tmp_path)
    report.main([str(tmp_path)])

    said = [line.split(": ")[:2] for line in capsys.readouterr().err.splitlines()]
    kinds = ["warning", "warning", "unfinished", *["damaged"] * 7, "warning"]
    expected = [[kind, run.name] for kind, run in zip(kinds, runs, strict=True)]
    assert sorted(said) == sorted([*expected, ["duplicate", "twin"]])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "9 runs left out" in page and "epoch 3 of" in page and str(tmp_path) not in page
    assert all(f"<code>{name}</code>" in page for _, name in said)
    assert [row["random_seed"] for row in read(tmp_path, "seeds")] == ["0", "1", "10"]
    assert read(tmp_path, "examples")[0]["Seed"] == "1"


def test_a_warning_that_runs_share_is_said_once(tmp_path, capsys, undrawn):
    runs = [play_run(tmp_path, seed, measures() | {"warnings": ["silent"] * 2}) for seed in (0, 1)]
    report.main([str(tmp_path)])
    assert capsys.readouterr().err == f"warning: {runs[0].name}, {runs[1].name}: silent\n"
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("silent") == 1 and "1 warning about" in page


def test_no_value_of_the_wrong_shape_ends_a_report(tmp_path, undrawn):
    wrong = itertools.cycle([None, "\ud800", [[]], {"a": "b"}, True, 10**400, 0])
    makers = [partial(play_run, tmp_path), partial(learn_run, tmp_path, "pronoun", scores=[0.5, 1])]
    seeds = itertools.count()
    for make, name in itertools.product(makers, ["config.json", "result.json"]):
        for key in json.loads((make(next(seeds)) / name).read_text()):
            folder = make(next(seeds))
            edit(folder / name, **{key: next(wrong)})
            line = dict.fromkeys(["mode", "epoch", "rounds", "acc"], next(wrong))
            (folder / "metrics.jsonl").write_text(json.dumps(line) + "\n")
    edit((language := makers[1](next(seeds))) / "config.json", language=0)
    report.main([str(tmp_path)])
    counted = {row["run"] for row in read(tmp_path, "seeds")}
    assert len(counted) > 20 and language.name not in counted


def test_a_new_report_removes_its_own_stale_files_only(tmp_path, undrawn):
    run = play_run(tmp_path)
    report.main([str(tmp_path)])
    assert "1 condition with one seed" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not list((tmp_path / "report").glob("tests_*"))
    (tmp_path / "report" / "mine.csv").touch()
    (run / "result.json").unlink()
    report.main([str(tmp_path)])
    assert "1 run left out" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert [path.name for path in (tmp_path / "report").glob("[!.]*")] == ["mine.csv"]


def test_names_and_words_stay_text(tmp_path, monkeypatch):
    monkeypatch.setattr(
        Figure, "savefig", lambda figure, *a, **k: figure.legends[0].get_tightbbox()
    )
    root, odd = tmp_path / "<i>runs", r"<b>$\frac$&"
    run = play_run(root / "=1+1", result=measures() | {"warnings": ["<script>"]})
    language = run / "language.csv"
    language.write_text(language.read_text().replace("Mary", "@<u>"))
    play_run(root, load_from_checkpoint=odd)
    report.main([str(root)])
    page = (root / "report.html").read_text(encoding="utf-8")
    assert not re.search("<i>|<u>|<script|<b>[$]", page) and "&lt;b&gt;$\\frac$&amp;" in page
    assert read(root, "seeds")[0]["run"].startswith("'=1+1")
    assert read(root, "examples")[0]["Sentence"].startswith("'@<u>")


def test_a_table_in_each_format():
    rows = [Row(["[α]_1 & 5%|\\", Interval(-1, -1.5, -0.5, 3)]), Row(["+x", None], published=True)]
    table = Table("t", "Title", "a_b", ["Name", "Mean"], rows, ".1f")
    assert list(csv.reader(io.StringIO(to_csv(table)))) == [
        ["Name", "Mean", "Mean low", "Mean high", "Mean n"],
        ["[alpha]_1 & 5%|\\", "-1", "-1.5", "-0.5", "3"],
        ["'+x", "", "", "", ""],
    ]
    assert r"{[}$\alpha${]}\_1 \& 5\%$|$\textbackslash{} & $-$1.0 $\pm$ 0.5 \\" in to_latex(table)
    assert r"\caption{a\_b}" in to_latex(table)
    assert to_markdown(table).splitlines()[1:4] == [
        "| --- | --: |",
        r"| \[α\]\_1 \& 5%\|\\ | −1.0 ± 0.5 |",
        "| *+x* | *–* |",
    ]


def test_rows_and_columns_of_dashes_stay_in_the_csv_only():
    one = Interval(1, None, None, 1)
    rows = [Row(["a", one, None, None], world="A"), Row(["b", None, one, None], world="B")]
    rows += [Row(["c", None, None, None], world="A"), Row(["d", one, None, None], world="D")]
    table = Table("t", "Title", "", ["Name", "x", "y", "z"], rows, ".0f")
    assert [(part.columns, texts(part)) for part in table.parts()] == [
        (["Name", "x"], [["a", "1"], ["d", "1"]]),
        (["Name", "y"], [["b", "1"]]),
    ]
    assert "–" not in to_markdown(table) and "--" not in to_latex(table)
    assert len(to_csv(table).splitlines()) == 5 and to_csv(table).splitlines()[0].endswith(",z")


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
    found = conditions(search)
    assert maps.default_map(found) is None  # it would be mostly empty
    rows = texts(maps.map_table(maps.build_map(found, "length_cost", "subject_repeat_rate")))
    assert [[*row[:2], *row[4:7], row[8].split()[0]] for row in rows] == [
        ["0", "unset", "1", "0", "0", "0.00"],
        ["0.3", "0.2", "1", "0", "1", "0.00"],
        ["0.3", "0.5", "2", "1", "0", "1.50"],
        ["0.3", "0.5", "1", "0", "0", "0.00"],
        ["0.3", "0.5", "1", "1", "0", "3.00"],
    ]
    assert rows[-1][2] == "false_pairing: false pairs as repeats"
    true, false = texts(tables.length_by_group([c for c in found if c.settings["false_pairing"]]))
    assert (true[-1], false[-1]) == ("6.00", "3.00")


def test_the_control_world_is_an_axis_only_on_request(tmp_path):
    for cost, is_control in [(0.0, False), (0.1, False), (0.1, True)]:
        result = measures() | {"false_pairs": measures()}
        play_run(tmp_path, 0, result, length_cost=cost, false_pairing=is_control)
    found = conditions(tmp_path)
    assert maps.default_map(found) is None
    assert "true repeats" in maps.build_map(found, "length_cost", "false_pairing").notes[0]


def test_a_map_comes_unasked_only_for_the_conditions_that_cross_two_settings(tmp_path):
    play_run(tmp_path, length_cost=0.15)
    play_run(tmp_path, length_cost=0.05, n_subjects=8, hidden_size=128)
    play_run(tmp_path, length_cost=0.08, n_subjects=24, hidden_size=128, max_len=8)
    assert maps.default_map(conditions(tmp_path)) is None
    for max_len, vocab_size in [(4, 8), (4, 9), (5, 8)]:
        play_run(tmp_path, max_len=max_len, vocab_size=vocab_size, embed_dim=8)
    found = maps.default_map(conditions(tmp_path))
    assert (found.across, found.xs, found.up, found.ys) == ("max_len", [4, 5], "vocab_size", [8, 9])
    assert found.notes == ["Conditions that are not on the map: 3."]


def test_many_other_settings_are_pooled_and_marked(search, monkeypatch):
    for size in range(8, 14):
        play_run(search, result=measures(verdict="overt"), hidden_size=size)
    found = maps.build_map(conditions(search), "length_cost", "verb_repeat_rate")
    monkeypatch.setattr(maps, "finish", lambda figure, name, title, caption: (figure, caption))
    figure, caption = maps.map_figure(found)
    cells = {text.get_position(): text.get_text() for text in figure.axes[0].texts}
    assert cells == {(0, 0): "6/7*", (1, 1): "0/1?", (1, 2): "1/2"}
    assert "also differ in hidden_size." in caption


def test_map_where_and_out_dir(search, tmp_path_factory, undrawn):
    for size in range(8, 16):
        play_run(search, length_cost=0.3, hidden_size=size, n_meanings=50)
    out = tmp_path_factory.mktemp("out")
    where = ["--where=false_pairing=False", "--where=length_cost=0.30"]
    report.main([str(search), "--map", "hidden_size", "length_cost", *where, f"--out_dir={out}"])
    assert len(read(out, "seeds")) == 11 and not (search / "report.html").exists()
    assert len(read(out, "map-hidden_size-length_cost_values")) == 10
    assert "It shows 8 of 10 conditions" in (out / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--map", "alpha", "max_len"], "these runs differ in subject_repeat_rate"),
        (["--map", "max_len", "max_len"], "twice"),
        (["--map", "max_len"], "expected 2 arguments"),
        (["--where", "length_cost"], "write FLAG=VALUE"),
        (["--where", "length_cost=0.3,7"], "is one of 0, 0.3"),
        (["--out_dir=~nosuchuser"], "names no user"),
        (["--out_dir", __file__], "is a file"),
    ],
)
def test_bad_flags_are_refused_and_nothing_is_written(search, capsys, flags, said):
    with pytest.raises(SystemExit) as stop:
        report.main([str(search), *flags])
    assert stop.value.code == 2 and said in capsys.readouterr().err
    assert not list(search.glob("report*"))


def test_a_folder_without_runs_is_refused(tmp_path, capsys):
    for folder, said in [(tmp_path, "there is no run"), (tmp_path / "absent", "is not a folder")]:
        with pytest.raises(SystemExit) as stop:
            report.main([str(folder)])
        assert stop.value.code == 2 and said in capsys.readouterr().err


def test_real_runs_fill_every_column_that_the_made_up_ones_do(paper, tmp_path, undrawn):
    tiny = ["--n_subjects=6", "--n_verbs=6", "--hidden_size=8", "--n_epochs=2", "--engine=builtin"]
    tiny += ["--rounds_per_epoch=256", f"--checkpoint_dir={tmp_path}", "--n_threads=1"]
    play.main([*tiny, "--false_pairing", "--validation_freq=0"])
    learn.main([*tiny, "--language=pronoun"])
    report.main([str(tmp_path)])
    columns = set(read(tmp_path, "seeds")[0])
    assert set(read(paper, "seeds")[0]) - columns == {"epochs_to_perfect"}
    assert "false_pairs/anaphora/verb/verdict" in columns
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "never validated" in page and "metrics.jsonl" not in page and "Published" not in page


@pytest.mark.parametrize(
    ("control", "efficiency", "compared"),
    [({}, {}, True), ({"n_epochs": 17}, {}, True), ({"n_epochs": 5}, {}, False)],
)
def test_alphas_are_compared_at_equal_or_at_default_epochs(tmp_path, control, efficiency, compared):
    play_run(tmp_path, **control)
    play_run(tmp_path, length_cost=0.15, **efficiency)
    assert len(families(conditions(tmp_path), "length_cost")) == (1 if compared else 2)
