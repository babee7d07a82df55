"""Imports point one way, and the public API is the one that the manual names."""

import graphlib
import re

import pytest
from tiny import ROOT, spawn

import egg_anaphora
from egg_anaphora.to_zoo import PACKAGE, imports_of

# A module may import from its own line, without cycles, and from the lines below.
LAYERS = [
    "play learn analyse explore sweep report to_zoo __main__",
    "sweeping reporting explorer",
    "training",
    "analysis",
    "storage",
    "languages",
    "config",
    "fast_gru agents",
    "archs data games losses game_callbacks length_penalty",
    "engine",
    "measures",
    "world",
    "files errors version",
]
DEPTH = {name: depth for depth, line in enumerate(LAYERS) for name in line.split()}
MODULES = [path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"]


def part(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def own_imports(path):
    return {found for found in imports_of(path) if not isinstance(found, str)} - {path}


def test_imports_point_down():
    assert {part(path) for path in MODULES} <= set(DEPTH)
    pairs = [(part(path), part(found)) for path in MODULES for found in own_imports(path)]
    assert len(pairs) > 100
    assert [(a, b) for a, b in pairs if DEPTH[a] > DEPTH[b]] == []
    graph = {p: own_imports(p) - {p.parent / "__init__.py"} for p in MODULES}
    graphlib.TopologicalSorter(graph).prepare()  # raises on a cycle


def test_one_module_imports_egg():
    imports = r"(import|from) egg\b|[\"']egg\.core[.a-z_]*[\"']"  # a module's name, not a class's
    users = [p for p in MODULES if re.search(imports, p.read_text())]
    assert users == [PACKAGE / "engine" / "__init__.py"]


def test_analysis_reports_and_bad_flags_do_not_wait_for_torch():
    commands = ", ".join(f"egg_anaphora.{name}" for name in ("analyse", "report", "sweep", "play"))
    process = spawn("-c", f"import sys, {commands}; print('torch' in sys.modules)")
    assert process.communicate()[0].strip() == "False"


@pytest.mark.parametrize("name", egg_anaphora.__all__)
def test_each_public_name_exists_and_is_documented(name):
    assert getattr(egg_anaphora, name)
    assert f"`{name}" in (ROOT / "docs" / "python.md").read_text()
