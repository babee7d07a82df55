"""Imports point one way, and only training waits for PyTorch."""

import ast
import graphlib
import re

from tiny import ROOT, spawn

PACKAGE = ROOT / "egg_anaphora"
# A module may import from its own line, without cycles, and from the lines below.
LAYERS = [
    "play learn analyse explore sweep report to_zoo __main__",
    "sweeping reporting explorer",
    "training",
    "planning",
    "analysis",
    "storage",
    "languages",
    "config",
    "fast_gru agents",
    "archs data games losses game_callbacks length_penalty",
    "engine",
    "measures",
    "world",
    "registry flags tables files errors version",
]
DEPTH = {name: depth for depth, line in enumerate(LAYERS) for name in line.split()}
MODULES = [path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"]


def part(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def own_imports(path):
    found = set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for stem in (base, *(base / alias.name for alias in node.names)):
                found |= {stem / "__init__.py", stem.parent / f"{stem.name}.py"}
    return found.intersection(MODULES) - {path}


def test_imports_point_down():
    assert {part(path) for path in MODULES} <= set(DEPTH)
    pairs = [(part(path), part(found)) for path in MODULES for found in own_imports(path)]
    assert len(pairs) > 100
    assert [(a, b) for a, b in pairs if DEPTH[a] > DEPTH[b]] == []
    graph = {p: own_imports(p) - {p.parent / "__init__.py"} for p in MODULES}
    graphlib.TopologicalSorter(graph).prepare()  # raises on a cycle


def test_one_module_imports_egg():
    imports = r"(?m)^ *(import|from) egg\b|import_module\(.egg\."
    users = [p for p in MODULES if re.search(imports, p.read_text())]
    assert users == [PACKAGE / "engine" / "__init__.py"]


def test_analysis_reports_and_bad_flags_do_not_wait_for_torch():
    commands = ", ".join(f"egg_anaphora.{name}" for name in ("analyse", "report", "sweep", "play"))
    process = spawn("-c", f"import sys, {commands}; print('torch' in sys.modules)")
    assert process.communicate()[0].strip() == "False"
