"""A report of the paper's conditions, drawn once; and what the command refuses or leaves out."""

import itertools
import json
import os
import re
import shutil
import subprocess
from functools import partial

import pytest
from fake_runs import (
    Shown,
    learn_run,
    measures,
    page_of,
    perfect_from,
    play_run,
    read_csv,
    undrawn_files,
)
from playwright.sync_api import sync_playwright

from egg_anaphora import learn, load_results, play, report
from egg_anaphora.runs.measuring import MEASURES

T_2 = 4.302653  # t(0.975) with 2 degrees of freedom


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def refusal(capsys, *params):
    with pytest.raises(SystemExit) as stop:
        report.main([*map(str, params)])
    assert stop.value.code == 2
    return capsys.readouterr().err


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
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "egg_anaphora.display.report.page._files", partial(undrawn_files, but=["answer"])
        )
        report.main([str(root)])
    return root


def test_the_page_is_self_contained_and_every_file_that_it_links_exists(paper):
    page = page_of(paper)
    assert "15 finished runs in 5 conditions" in page and "<b>fast</b> recipe" in page
    assert set(re.findall(r'src="([^,]*),', page)) == {"data:image/png;base64"}
    assert "<script" not in page and "<link" not in page and str(paper) not in page
    links = set(re.findall(r'href="([^#"]+)"', page))
    assert links == {f"report/{path.name}" for path in (paper / "report").glob("[!.]*")}
    figures = "figure4", "figure5", "uniqueness", "curves_learn", "curves_play", "groups"
    assert {f"report/{name}.png" for name in figures} <= links
    assert (paper / "report" / "answer.png").read_bytes().startswith(b"\x89PNG")
    pdf = (paper / "report" / "answer.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf


def test_tables_1_to_3_hold_our_intervals_and_the_published_values(paper):
    rows = read_csv(paper, "table1")
    assert [row["Epochs"] for row in rows] == ["2", "11.3", "4", "15.3", "7", "24.3"]
    assert float(rows[0]["Epochs high"]) == pytest.approx(2 + T_2 / 3**0.5, abs=1e-4)
    ours, published = read_csv(paper, "table2")[6:8]
    assert ours["Condition"] == "alpha=0 (Control)"
    assert (ours["Bigram"], ours["Trigram"], published["Bigram"]) == ("0.2", "", "0.148")
    ours, published = read_csv(paper, "table3")[2:]
    assert (ours["Non-redundant"], ours["Fully redundant"]) == ("5", "3")
    assert (published["Fully redundant"], published["Fully redundant low"]) == ("9.35", "9.09")


def test_each_claim_has_its_test(paper):
    def t(name, place):
        row = read_csv(paper, f"tests_{name}")[place]
        return row["Comparison"], pytest.approx(float(row["t"]), abs=1e-3), int(row["df"])

    pooled, single = (2 / 3) ** 0.5, (1 / 3) ** 0.5  # errors of samples whose spread is 1
    assert t("learnability", 0) == ("epochs to 100%", -2 / pooled, 4)
    assert read_csv(paper, "tests_learnability")[2]["Published"] == "t(18) = -6.19, p < 0.05"
    assert t("figure4", 0) == ("subj2: repeated - non-redundant", 7 / single, 2)
    assert t("figure5", 1) == ("verb2: repeated - non-redundant", 2 / single, 2)
    assert t("uniqueness", 1) == ("bigram uniqueness - 0", 2 / single, 2)
    assert t("control", 7) == ("bigram uniqueness - its control", 0.5 / single, 2)
    assert t("length", 0) == ("all meanings", 4 / pooled, 4)
    assert t("length", -1) == ("fully redundant - non-redundant", -2 / single, 2)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_all_the_latex_compiles_and_fits_the_page(paper, tmp_path):
    files = sorted((paper / "report").glob("*.tex"))
    body = "\\clearpage\n".join(path.read_text(encoding="utf-8") for path in files)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{preamble}\n{body}\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert len(files) > 15 and b"Overfull" not in log and b"too large" not in log


def test_the_page_goes_from_the_differences_to_findings_the_evidence_and_p_values(paper):
    page = page_of(paper)
    answer = "The agents have a gap for a repeated subject; whether that serves new words is"
    marks = ["no reliable effect of α.", "figure-differences", 'id="Findings"', answer]
    marks += ["Mary sits and Mary reads", "figure-answer", "table-anaphora", 'id="Tests"']
    places = [page.index(mark) for mark in marks]
    assert places == sorted(places) and "“The paper” is" in page
    assert not re.search(r'p [=<] |p-value|data-label="(.* )?p"', page[: places[-1]])
    said = (paper / "report" / "findings.md").read_text(encoding="utf-8")
    for sentence in [
        "That is seed 1 of “α=0.15 (+Efficiency)”. The verdict is of this kind in 2 of 3 seeds.",
        "needs 2.0 epochs in “No Elision”, 4.0 epochs in “Pronoun” and 7.0 epochs in “Pro-drop”.",
        "no reliable difference in the bigram uniqueness of “α=0 (Control)”, which is 0.150 for",
    ]:
        assert sentence in said and page.index(sentence) < page.index("<nav")


def test_one_condition_opens_with_its_answer_an_example_and_a_figure(tmp_path, undrawn):
    play_run(tmp_path, result=measures(verdict="elided"))
    report.main([str(tmp_path)])
    marks = ["The agents have a gap", "Mary sits and Mary reads", "figure-answer", 'id="Findings"']
    places = [page_of(tmp_path).index(mark) for mark in marks]
    assert places == sorted(places) and page_of(tmp_path).count("For example") == 1


def test_no_table_is_wider_than_the_screen_and_the_menu_covers_no_heading(paper):
    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no Chromium is on PATH; install it, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        page = browser.new_page()
        page.goto((paper / "report.html").as_uri())
        page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
        for width in (390, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            right_ends = "all => all.map(td => td.getBoundingClientRect().right)"
            ends = page.eval_on_selector_all("td", right_ends)
            assert len(ends) > 500 and max(ends) <= width
            page.click("nav >> text=Uniqueness")
            menu, heading = (page.locator(one).bounding_box() for one in ("nav", "#Uniqueness"))
            assert max(0, menu["y"] + menu["height"]) <= heading["y"] < 100


def test_verdicts_examples_and_seeds(paper):
    row = read_csv(paper, "anaphora")[-1]
    assert (row["Anaphoric"], row["Subject"], row["Shortening"]) == ("2", "2 elided, 1 none", "2")
    assert [row["Subject"] for row in read_csv(paper, "verdicts")[-3:]] == [
        "none",
        "elided",
        "elided",
    ]
    assert [(row["Signal"], row["Understood"]) for row in read_csv(paper, "examples")[:4]] == [
        ("1 2 3 4", "yes"),
        ("1 2 4", "Mary sits and Ada reads"),
        ("3 2 1", "yes"),
        ("1 2", "yes"),
    ]
    seeds = read_csv(paper, "seeds")
    assert len(seeds) == 15 and seeds[-1]["signal_length/fully_redundant"] == "3"
    rows = read_csv(paper, "figure4_values")  # the epochs are 6, 7 and 8
    assert (rows[2]["Meanings"], rows[2]["verb2"]) == ("Redundant verb", "0.14")


def test_load_results_has_the_rows_of_seeds_csv_at_full_precision(paper, tmp_path):
    frame, seeds = load_results(paper), read_csv(paper, "seeds")
    assert list(frame) == list(seeds[0]) and list(frame["run"]) == [row["run"] for row in seeds]
    play_run(tmp_path, result=measures(accuracy=1 / 3), max_len=4)
    (unfinished := play_run(tmp_path, 1)).joinpath("result.json").unlink()
    frame = load_results(tmp_path)
    assert frame[["accuracy/test", "max_len"]].values.tolist() == [[1 / 3, 4]]
    assert list(frame.attrs["left_out"]) == [unfinished.name]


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
    page = page_of(tmp_path)
    assert "9 runs left out" in page and "epoch 3 of" in page and str(tmp_path) not in page
    assert all(f"<code>{name}</code>" in page for _, name in said)
    assert [row["random_seed"] for row in read_csv(tmp_path, "seeds")] == ["0", "1", "10"]
    assert read_csv(tmp_path, "examples")[0]["Seed"] == "1"


def test_a_warning_that_runs_share_is_said_once(tmp_path, capsys, undrawn):
    runs = [play_run(tmp_path, seed, measures() | {"warnings": ["silent"] * 2}) for seed in (0, 1)]
    report.main([str(tmp_path)])
    assert capsys.readouterr().err == f"warning: {runs[0].name}, {runs[1].name}: silent\n"
    page = page_of(tmp_path)
    assert page.count("silent") == 1 and "1 warning" in page


def test_no_value_of_the_wrong_shape_ends_a_report(tmp_path, undrawn):
    wrong = itertools.cycle([None, "\ud800", [[]], {"a": "b"}, True, 10**400, 0])
    makers = [partial(play_run, tmp_path), partial(learn_run, tmp_path, "pronoun", scores=[0.5, 1])]
    seeds = itertools.count()
    for make, name in itertools.product(makers, ["config.json", "result.json"]):
        keys = [*json.loads((make(next(seeds)) / name).read_text())]
        for key in (
            keys[:4] + keys[4:-8:8] + keys[-8:] if name == "config.json" else keys
        ):  # flags are alike
            folder = make(next(seeds))
            edit(folder / name, **{key: next(wrong)})
            line = dict.fromkeys(["mode", "epoch", "rounds", "acc"], next(wrong))
            (folder / "metrics.jsonl").write_text(json.dumps(line) + "\n")
    edit((language := makers[1](next(seeds))) / "config.json", language=0)
    report.main([str(tmp_path)])
    counted = {row["run"] for row in read_csv(tmp_path, "seeds")}
    assert len(counted) > 10 and language.name not in counted


def test_a_new_report_removes_its_own_stale_files_only(tmp_path, undrawn):
    run = play_run(tmp_path)
    report.main([str(tmp_path)])
    assert "only one seed, and so no interval or test over seeds, in 1 condition" in page_of(
        tmp_path
    )
    assert not list((tmp_path / "report").glob("tests_*"))
    (tmp_path / "report" / "mine.csv").touch()
    (run / "result.json").unlink()
    report.main([str(tmp_path)])
    assert "1 run left out" in page_of(tmp_path)
    assert [path.name for path in (tmp_path / "report").glob("[!.]*")] == ["mine.csv"]


@pytest.mark.parametrize("name", ["report.html", "report/table2.csv", "report/answer.png"])
def test_a_file_that_no_report_wrote_is_never_overwritten(tmp_path, capsys, undrawn, name):
    play_run(tmp_path / "runs")
    (theirs := tmp_path / "out" / name).parent.mkdir(parents=True)
    theirs.write_text("mine")
    assert "did not write it" in refusal(capsys, tmp_path / "runs", "--out_dir", tmp_path / "out")
    assert [path for path in (tmp_path / "out").rglob("*") if path.is_file()] == [theirs]
    assert theirs.read_text() == "mine"


def test_the_report_of_an_earlier_release_is_replaced(tmp_path, undrawn):
    play_run(tmp_path)
    (tmp_path / "report.html").write_text("<footer>\nWritten by egg_anaphora 1.0.0.\n</footer>")
    (tmp_path / "report").mkdir()
    for name, text in {".files": "table2.csv\ngone.md", "table2.csv": "", "gone.md": ""}.items():
        (tmp_path / "report" / name).write_text(text)
    report.main([str(tmp_path)])
    assert read_csv(tmp_path, "table2") and not (tmp_path / "report" / "gone.md").exists()


def test_names_and_words_stay_text(tmp_path, undrawn):
    root, odd = tmp_path / "<i>runs", r"<b>$\frac$&"
    run = play_run(root / "=1+1", result=measures() | {"warnings": ["<script>"]})
    language = run / "language.csv"
    language.write_text(language.read_text().replace("Mary", "@<u>"))
    play_run(root, load_from_checkpoint=odd)
    report.main([str(root)])
    page = (root / "report.html").read_text(encoding="utf-8")
    assert not re.search("<i>|<u>|<script|<b>[$]", page) and "&lt;b&gt;$\\frac$&amp;" in page
    assert read_csv(root, "seeds")[0]["run"].startswith("'=1+1")
    assert read_csv(root, "examples")[0]["Sentence"].startswith("'@<u>")


def test_a_users_measure_reaches_a_table_a_curve_and_seeds_csv(tmp_path, undrawn, monkeypatch):
    monkeypatch.setattr(MEASURES, "entries", dict(MEASURES.all()))
    monkeypatch.setattr(MEASURES, "homes", dict(MEASURES.homes))
    for seed, share in enumerate([0.94, 1.0, 1.0]):
        folder = play_run(tmp_path, seed, measures() | {"measures": {"mine": {"a": share}}})
        line = {"mode": "test", "epoch": 1, "rounds": 10, "measures/mine/a": share}
        (folder / "metrics.jsonl").write_text(json.dumps(line) + "\n")
    shown = Shown(tmp_path, "own_measures")
    assert shown.rows("measures", "Measure", "Value") == [["mine: a", "0.980 [0.894, 1.066]"]]
    (axes,) = shown.items["curves_measures"].draw().axes
    assert [list(line.get_ydata()) for line in axes.lines[:3]] == [[0.94], [1], [1]]

    (plugin := tmp_path / "plugin.py").write_text(
        "import egg_anaphora as ea\n"
        "ea.measure('mine', title='My share', format='.1%')(lambda language: 1)"
    )
    report.main([str(tmp_path), f"--plugin={plugin}"])
    table = (tmp_path / "report" / "measures.md").read_text(encoding="utf-8")
    assert r"| My share: a | all, not only held out | 98.0% \[89.4%, 100.0%\] |" in table
    assert [row["measures/mine/a"] for row in read_csv(tmp_path, "seeds")] == ["0.94", "1", "1"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--map", "alpha", "max_len"], "these runs differ in length_cost"),
        (["--map", "max_len", "max_len"], "twice"),
        (["--map", "max_len"], "expected 2 arguments"),
        (["--where", "length_cost"], "write FLAG=VALUE"),
        (["--where", "length_cost=0.3,7"], "is one of 0, 0.3"),
        (["--out_dir=~nosuchuser"], "names no user"),
        (["--out_dir", __file__], "is a file"),
    ],
)
def test_bad_flags_are_refused_and_nothing_is_written(tmp_path, capsys, flags, said):
    play_run(tmp_path)
    play_run(tmp_path, length_cost=0.3)
    assert said in refusal(capsys, tmp_path, *flags) and not list(tmp_path.glob("report*"))


def test_a_folder_without_runs_is_refused(tmp_path, capsys):
    assert "there is no run" in refusal(capsys, tmp_path)
    assert "is not a folder" in refusal(capsys, tmp_path / "absent")


def test_real_runs_fill_every_column_that_the_made_up_ones_do(paper, tmp_path, undrawn):
    tiny = ["--n_subjects=6", "--n_verbs=6", "--n_meanings=600", "--hidden_size=8", "--n_epochs=1"]
    tiny += ["--rounds_per_epoch=256", f"--checkpoint_dir={tmp_path}", "--engine=builtin"]
    control = ["--false_pairing", "--subject_repeat_rate=0.2", "--verb_repeat_rate=0.2"]
    play.main([*tiny, *control, "--max_len=4", "--validation_freq=0", "--n_threads=1"])
    learn.main([*tiny, "--language=pronoun"])
    report.main([str(tmp_path)])
    columns = set(read_csv(tmp_path, "seeds")[0])
    missing = set(read_csv(paper, "seeds")[0]) - columns
    assert {key for key in missing if "redundant" not in key} == {"epochs_to_perfect"}
    assert "false_pairs/anaphora/verb/verdict" in columns
    page = page_of(tmp_path)
    assert "never validated" in page and "metrics.jsonl" not in page and "Published" not in page
