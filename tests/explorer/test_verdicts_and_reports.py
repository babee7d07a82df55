"""The Verdicts view and the report of every world, on a laptop and on a phone."""

import json
import re
import shutil
from functools import partial

import matplotlib
import pytest
from browsing import LAPTOP, PHONE, at_both_widths, press, settle
from fake_runs import measures, play_run, story_run, undrawn_files
from playwright.sync_api import expect
from tiny import ROOT, read_json

from egg_anaphora import load_run, report
from egg_anaphora.display import figures
from egg_anaphora.stories.measures.people import PREDICTORS

N_SCREENS = 4


@pytest.fixture(scope="module")
def with_intervals(tmp_path_factory):
    """A corpus run whose every score has an interval over texts, which makes its widest table."""
    folder = tmp_path_factory.mktemp("intervals") / "run"
    result = read_json(
        shutil.copytree(ROOT / "tests/fixtures/format_3/corpus", folder) / "result.json"
    )
    scores = dict.fromkeys(PREDICTORS, 0.7) | {"margins": dict.fromkeys([*PREDICTORS, "gain"], 0.1)}
    result["people"] |= scores
    result["people"]["by_language"] = {
        name: result["people"] | {"by_language": {}} for name in "ab"
    }
    result["reference"]["new"]["understood"] = 1.0
    (folder / "result.json").write_text(json.dumps(result))
    return folder


@pytest.fixture
def open_report(browser, tmp_path, monkeypatch):
    """Only the figure `drawn` is drawn, since that takes most of a report's time."""
    page = browser.new_page(viewport={"width": LAPTOP, "height": 700})

    def opened(folder, drawn=None):
        files = partial(undrawn_files, but=[drawn])
        monkeypatch.setattr("egg_anaphora.display.report.page._files", files)
        report.main([str(folder), f"--out_dir={tmp_path / 'out'}"])
        page.goto((tmp_path / "out" / "report.html").as_uri())
        return page

    yield opened
    page.close()


def assert_no_table_is_cut(page):
    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
    overhangs = "all => all.map(one => one.parentElement).map(b => b.scrollWidth - b.clientWidth)"
    for width in (PHONE, LAPTOP):
        page.set_viewport_size({"width": width, "height": 700})
        assert set(page.eval_on_selector_all("table", overhangs)) == {0}
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("page", [PHONE], indirect=True)
@pytest.mark.parametrize("name", ["played", "discourse", "stories", "with_intervals"])
def test_verdicts_take_a_few_screens_and_no_table_is_cut(page, serve, name, request):
    page.goto(serve(request.getfixturevalue(name)) + "?view=verdicts")
    settle(page)
    assert page.evaluate("document.documentElement.scrollHeight") < N_SCREENS * 700
    assert page.locator(".measure").count() >= 5
    assert_no_table_is_cut(page)
    expect(page.locator(".crowded")).to_have_count(0)


@at_both_widths
def test_each_verdict_has_its_reason_and_a_measure_opens_by_keyboard(page, serve, discourse):
    page.goto(serve(discourse))
    press(page, "v")
    settle(page)
    result = read_json(discourse / "result.json")
    reasons = [
        f"Anaphora test: {test['reason']}. Wug test: {result['wug'][link]['reason']}. Swap test"
        for link, test in result["links"].items()
    ]
    expect(page.locator(".link .reason")).to_contain_text(reasons)
    table = page.locator(".measure table").first
    expect(table).to_be_hidden()
    page.locator(".link a").last.focus()
    press(page, "Tab", "Enter")
    expect(table).to_be_visible()


def test_each_anaphor_has_an_example_that_is_understood(page, serve, discourse):
    page.goto(serve(discourse))
    frame, links = load_run(discourse).to_frame(), page.locator("#example a")
    assert links.count() == 4 and not frame["correct"].all()
    for query in links.evaluate_all("all => all.map(a => [...new URL(a.href).searchParams])"):
        words = {role: word for role, word in query if role != "view"}
        is_shown = (frame[list(words)] == list(words.values())).all(axis=1)
        assert set(frame["correct"][is_shown]) == {True}


@pytest.mark.parametrize("name", ["discourse", "stories", "with_intervals"])
def test_no_table_of_a_report_is_cut(open_report, name, request):
    page = open_report(request.getfixturevalue(name))
    assert_no_table_is_cut(page)
    assert bool(re.search(r"Table \d", page.inner_text("body"))) == (name == "discourse")


def test_a_table_with_too_many_columns_becomes_blocks(open_report, tmp_path):
    links = dict(context=3, object_repeat_rate=0.1, object_from_subject_rate=0.1)
    for seed in (0, 1):
        story_run(tmp_path / "runs", seed, **links)
    page = open_report(tmp_path / "runs")
    assert_no_table_is_cut(page)
    assert 0 < page.locator(".crowded").count() < page.locator("table").count() / 2


def test_one_seeds_interval_is_said_to_be_over_texts(open_report, with_intervals):
    page = open_report(with_intervals)
    finding = page.locator(".answer", has_text="95% interval")
    expect(finding).to_contain_text("The interval is over held-out texts.")
    expect(page.get_by_text("only one seed")).to_contain_text("no interval or test over seeds")


def test_two_conditions_open_with_their_difference_in_a_legible_figure(open_report, tmp_path):
    for cost, length in [(0, 8), (0.15, 5)]:
        play_run(tmp_path / "runs", result=measures(length=length), length_cost=cost)
    page = open_report(tmp_path / "runs", drawn="differences")
    expect(page.locator(".answer")).to_contain_text(
        "the signal length from 5.00 in “α=0.15 (+Efficiency)” to 8.00 in “α=0 (Control)”"
    )
    figure = page.locator(".figure").first
    inches = matplotlib.rc_params_from_file(figures.STYLE)["font.size"] / 72
    for width in (LAPTOP, PHONE):
        page.set_viewport_size({"width": width, "height": 700})
        assert figure.locator("img").bounding_box()["width"] * inches / figures.WIDTH >= 10
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    figure.press("ArrowRight")
    page.wait_for_function("document.querySelector('.figure').scrollLeft > 0")
