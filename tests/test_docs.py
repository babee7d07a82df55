"""The manual's commands run as printed, though at a small size, and its links are true."""

import importlib
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from tiny import ROOT, forget_plugins, read_json
from werkzeug.serving import BaseWSGIServer

import egg_anaphora as ea
from egg_anaphora.runs.parsing import read_flags
from egg_anaphora.runs.planning import plan_run
from egg_anaphora.runs.settings import GAMES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = ROOT / "docs/reference.md"
COMMAND = re.compile(r"^\s*(?:\S*/)?python (?:-m egg_anaphora\.(\w+)|(examples/\S+))(.*)$", re.M)
BRIEF = ["--n_epochs=1", "--rounds_per_epoch=64", "--batch_size=32", "--n_threads=1"]
SMALL_WORLDS = dict(
    paper=["--n_subjects=4", "--n_verbs=4"],
    narrative=["--n_stories=10", "--n_clauses=6"],
    discourse=["--n_meanings=600"],
)
MAX_WORDS = 15_000


def commands_of(page):
    text = page.read_text().replace("\\\n", " ")
    found = COMMAND.findall(text)
    return [(name or script, shlex.split(line, comments=True)) for name, script, line in found]


def main(name, flags):
    importlib.import_module(f"egg_anaphora.{name}").main(flags)


def train(game, flags):
    """In the folder that the flags as printed would give, so that later commands find it."""
    plan, given = plan_run(game, read_flags(game, flags)), read_flags(game, flags)
    has_origin = {"start_from", "corpus"} & given.keys() or plan.source is not None
    small = [] if has_origin else SMALL_WORLDS.get(plan.settings.world.name, [])
    main(game, [*small, *flags, *BRIEF, f"--run_dir={plan.folder.path}"])
    return plan.folder.path


def write_corpus(folder):
    """In place of one that the manual has the reader download."""
    story = ea.read_mentions(ROOT / "examples/the_lost_key.conllu")
    folder.mkdir(parents=True)
    texts = pd.concat([story.assign(text=f"tale {number}") for number in range(3)])
    texts.to_csv(folder / "tales.csv", index=False)


@pytest.fixture(scope="module")
def some_run(tmp_path_factory):
    """Stands in for runs/my_run, and for a sweep's runs."""
    return train("play", [f"--run_dir={tmp_path_factory.mktemp('runs') / 'run'}"])


@pytest.fixture
def clone(tmp_path, monkeypatch, some_run, undrawn):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(BaseWSGIServer, "serve_forever", BaseWSGIServer.server_close)
    for path in ("benchmarks", "egg_anaphora", "examples", "zoo_configs"):
        Path(path).symlink_to(ROOT / path)
    for name in ("my_run", "paper/run", "search/run"):
        shutil.copytree(some_run, f"runs/{name}")
    shutil.copy(some_run / "language.csv", "my_language.csv")
    write_corpus(Path("corpora/sanzhi"))
    Path("path/to/EGG/egg/zoo").mkdir(parents=True)
    Path("path/to/EGG/egg/core").mkdir()
    Path("path/to/EGG/egg/core/__init__.py").write_text("# A licence.\n")
    yield
    forget_plugins()


@pytest.mark.parametrize(
    "page", [*filter(commands_of, PAGES), ROOT / "Makefile"], ids=lambda page: page.name
)
def test_a_pages_commands_run_in_order_and_do_their_work(page, clone, some_run, capsys):
    for name, content in re.findall(r"(?s)cat > (\S+) <<END\n(.*?)END", page.read_text()):
        Path(name).write_text(content)
    for content, name in re.findall(r"echo '(.*)' > (\S+)", page.read_text()):
        Path(name).write_text(content)
    for name, flags in commands_of(page):
        value = dict(zip(flags, flags[1:], strict=False))
        if name.startswith("examples/"):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(sys, "argv", [name, *flags])
                runpy.run_path(name, run_name="__main__")
            continue
        if name in GAMES:
            assert read_json(train(name, flags) / "result.json")["summary"]
            continue
        if name == "experiment":
            train("play", ["--world=narrative", f"--run_dir={flags[1]}/stories"])
        capsys.readouterr()
        if name == "sweep" and "--run_dir" in flags:
            main(name, [*flags, "--dry_run"])  # which checks every run; test_sweep.py runs grids
            assert re.search(r"\d+ runs in", capsys.readouterr().out)
            shutil.copytree(some_run, Path(value["--run_dir"], "run"), dirs_exist_ok=True)
            continue
        main(name, flags)
        shown = capsys.readouterr().out
        if name == "report":
            seeds = pd.read_csv(Path(flags[0], "report/seeds.csv"))
            results = [*map(read_json, Path(flags[0]).rglob("result.json"))]
            accuracies = {round(result["accuracy"]["test"], 3) for result in results}
            assert len(seeds) and set(seeds["accuracy/test"].round(3)) <= accuracies
            page = Path(flags[0], "report.html").read_text()
            assert all(f"{accuracy:.2%}" in page for accuracy in seeds["accuracy/test"])
        elif name in ("analyse", "explore") and (result := Path(flags[0], "result.json")).exists():
            assert "--corpus" in flags or read_json(result)["summary"] in shown
        elif name == "to_zoo":
            assert any(Path(flags[0], "egg/zoo").glob("*/train.py"))
        for flag in ("--plot", "--csv", "--export_mentions", "--copy_grids"):
            assert flag not in value or Path(value[flag]).exists()


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", t.lower().replace(" ", "-")) for t in titles]
    assert page.parent == ROOT or f"(docs/{page.name})" in PAGES[0].read_text()


def test_the_reference_is_what_the_flags_give():
    assert runpy.run_path(ROOT / "docs/make_reference.py")["reference"]() == REFERENCE.read_text()


def test_the_citation_is_of_this_version():
    assert f"\nversion: {ea.__version__}\n" in (ROOT / "CITATION.cff").read_text()


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in PAGES if page != REFERENCE) < MAX_WORDS
