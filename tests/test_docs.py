"""The manual's commands run, at a small size, and its tables and links are true."""

import importlib
import re
import shlex

import pytest
from tiny import ROOT, TINY
from werkzeug.serving import BaseWSGIServer

from egg_anaphora.config.settings import GAMES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = re.compile(r"^\s*(?:\S*/)?python -m egg_anaphora\.(\w+)(.*)$", re.MULTILINE)


def documented():
    texts = [page.read_text().replace("\\\n", " ") for page in [*PAGES, ROOT / "Makefile"]]
    found = {match for text in texts for match in COMMAND.findall(text)}
    return sorted((name, flags.strip()) for name, flags in found)


def main(name, flags):
    importlib.import_module(f"egg_anaphora.{name}").main(flags)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Stands in for whatever folder of runs a page names."""
    folder = tmp_path_factory.mktemp("runs")
    for n, flags in enumerate([[], ["--length_cost=0.15", "--subject_repeat_rate=0.5"]]):
        main("play", [*TINY, *flags, f"--run_dir={folder / str(n)}"])
    return folder


@pytest.mark.parametrize(("name", "line"), documented())
def test_documented_command(name, line, runs, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for path in ("benchmarks", "examples", "zoo_configs"):
        (tmp_path / path).symlink_to(ROOT / path)
    flags = shlex.split(line, comments=True)
    if name in GAMES:
        if "--start_from" in flags:
            flags[flags.index("--start_from") + 1] = str(runs / "0")
        has_own_world = any(word in line for word in ("discourse", ".csv"))
        flags += TINY[2:] + ["--n_meanings=600"] * ("discourse" in line) if has_own_world else TINY
    elif name == "sweep" and "--run_dir" in flags:
        flags.append("--dry_run")  # checks every run; tests/test_sweep*.py run grids
    elif name == "analyse" and not flags[0].startswith("examples/"):
        flags[0] = str(runs / "0" / ("language.csv" if flags[0].endswith(".csv") else ""))
    elif name == "explore":
        flags[0] = str(runs / "0")
        monkeypatch.setattr(BaseWSGIServer, "serve_forever", BaseWSGIServer.server_close)
    elif name == "report":
        flags[0] = str(runs)
    elif name == "to_zoo":
        for part in ("zoo", "core"):
            (tmp_path / flags[0] / "egg" / part).mkdir(parents=True)
        (tmp_path / flags[0] / "egg/core/__init__.py").write_text("# A licence.\n")
    capsys.readouterr()
    main(name, flags)
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", t.lower().replace(" ", "-")) for t in titles]
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()
