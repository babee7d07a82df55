"""Which folder may import which, and that only training waits for PyTorch."""

import ast
import graphlib
import re
from collections import Counter

from tiny import ROOT, spawn

PACKAGE = ROOT / "egg_anaphora"
MODULES = [path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"]
SUBJECTS = {"sentences", "stories"}
SHARED = {"runs", "display", "engine", "files"}


def folder(path):
    return path.relative_to(PACKAGE).parts[0]


def imports_in(tree, path):
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for stem in (base, *(base / alias.name for alias in node.names)):
                found |= {stem / "__init__.py", stem.parent / f"{stem.name}.py"}
    return found.intersection(MODULES) - {path}


IMPORTS = {path: imports_in(ast.parse(path.read_text()), path) for path in MODULES}


def reached_from(name):
    """The folders that a folder imports, directly or through any other module."""
    seen = {path for path in MODULES if folder(path) == name}
    waiting = list(seen)
    while waiting:
        waiting += (new := IMPORTS[waiting.pop()] - seen)
        seen |= new
    return set(map(folder, seen)) - {name}


def test_the_subjects_know_nothing_of_each_other_and_nothing_below_knows_them():
    folders = {path.name for path in PACKAGE.iterdir() if path.is_dir()} - {"__pycache__"}
    assert folders == SUBJECTS | SHARED | {"zoo_templates"}
    assert all(reached_from(subject) >= SHARED for subject in SUBJECTS)
    assert {name: reached_from(name) & SUBJECTS for name in folders} == {n: set() for n in folders}


def test_the_engine_and_files_know_no_runs():
    assert not reached_from("engine") & SHARED
    assert not reached_from("files") & SHARED


def test_imports_have_no_cycle():
    """An import within a function, or only for types, runs too late to make one."""

    def at_top(path):
        tree = ast.parse(path.read_text())
        tree.body = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
        return imports_in(tree, path) - {path.parent / "__init__.py"}

    graphlib.TopologicalSorter({path: at_top(path) for path in MODULES}).prepare()


def test_no_two_classes_share_a_name():
    names = (re.findall(r"(?m)^class (\w+)", path.read_text()) for path in MODULES)
    assert [name for name, n in Counter(sum(names, [])).items() if n > 1] == []


def test_files_share_a_name_only_as_each_subjects_version_of_one_part():
    names = {}
    for path in MODULES:
        names.setdefault(path.name, []).append(folder(path))
    del names["__init__.py"]
    doubled = {name: folders for name, folders in names.items() if len(folders) > 1}
    assert [name for name, folders in doubled.items() if not set(folders) >= SUBJECTS] == []


def test_one_module_imports_egg():
    imports = r"(?m)^ *(import|from) egg\b|import_module\(.egg\."
    users = [p for p in MODULES if re.search(imports, p.read_text())]
    assert users == [PACKAGE / "engine" / "__init__.py"]


def test_analysis_reports_and_bad_flags_do_not_wait_for_torch():
    commands = ", ".join(f"egg_anaphora.{name}" for name in ("analyse", "report", "sweep", "play"))
    process = spawn("-c", f"import sys, {commands}; print('torch' in sys.modules)")
    assert process.communicate()[0].strip() == "False"
