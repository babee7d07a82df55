"""The report's page and its files, from the sections that have something to show."""

import base64
import functools
import io
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import jinja2

from ...registry import modules_in
from ...version import __version__
from ..charts import Picture
from ..figures import DPI, choose_fonts, figure_style
from ..tables import Table, markdown_text
from . import sections
from .conditions import RunSet
from .finished_runs import RunNote
from .loading import result_rows
from .parts import MAX_NAMED, Appendix, Block, OpeningExample

_METHOD = (
    "A p-value is the chance of so large a difference if there were really none. The findings call "
    "one of these differences reliable if p < 0.05, or if every seed has exactly the same one."
)


class Section(NamedTuple):
    heading: str
    introduction: str
    items: list[Table | Picture | Block]
    findings: list[str]
    examples: list[OpeningExample]


class Report(NamedTuple):
    answer: str | None  # the first finding
    page: str
    files: dict[str, str | bytes]
    notes: dict[tuple[str, str], list[str]]  # each kind and text once, with its runs


def section_modules(run_set: RunSet) -> dict[ModuleType, RunSet]:
    """Each section with its runs: a subject's own sections get that subject's runs alone."""
    modules = dict.fromkeys(modules_in(sections.__name__), run_set)
    for subject in dict.fromkeys(c.subject for c in run_set.conditions):
        modules |= dict.fromkeys(subject.sections(), run_set.of(subject))
    return modules


def build_sections(run_set: RunSet) -> list[Section]:
    """In order, less whatever is empty, and with all their tests in a last one."""
    modules = section_modules(run_set)
    built, tests = [], Section("Tests", _METHOD, [], [], [])
    for module in sorted(modules, key=lambda module: module.PLACE):
        built.append(section := Section(module.HEADING, str(module.__doc__), [], [], []))
        for part in filter(None, module.build(modules[module])):
            if isinstance(part, str):
                section.findings.append(part)
            elif isinstance(part, OpeningExample):
                section.examples.append(part)
            else:
                (tests if isinstance(part, Appendix) else section).items.append(part)
        if len(section.findings) > MAX_NAMED:
            section.findings[MAX_NAMED:] = ["The tables have more."]
    return [section for section in [*built, tests] if section.items or section.findings]


def build_report(run_set: RunSet, title: str) -> Report:
    shown = build_sections(run_set)
    files: dict[str, str | bytes] = {}
    if run_set.runs:
        files["seeds.csv"] = Table("", result_rows(run_set)).to_csv()
        findings = [f"{one.heading}: {finding}" for one in shown for finding in one.findings]
        files["findings.md"] = "".join(f"- {markdown_text(line)}\n" for line in findings)
    texts = [[c.label, *c.roles.names, *map(str, c.settings.values())] for c in run_set.conditions]
    fonts, missing = choose_fonts(" ".join(map(" ".join, texts)))
    with figure_style(fonts):
        for item in (item for section in shown for item in section.items):
            files |= {f"{item.name}.{ending}": content for ending, content in _files(item)}

    notes: dict[tuple[str, str], list[str]] = {}
    warnings = {RunNote(run.name, "warning", text) for run in run_set.runs for text in run.warnings}
    if missing:
        advice = "so each is drawn as its number; install such a font, or use --label"
        warnings.add(RunNote("figures", "warning", f"no font here has {missing!r}, {advice}"))
    for name, kind, text in sorted(run_set.left_out) + sorted(warnings):
        notes.setdefault((kind, text), []).append(name)
    for names in notes.values():
        if len(names) > 2 and set(names) == {run.name for run in run_set.runs}:
            names[:] = ["every run"]
    cites_paper = any("the paper" in section.introduction for section in shown)
    parts = dict(run_set=run_set, sections=shown, notes=notes, files=files, cites_paper=cites_paper)
    page = _template().render(parts, title=title, version=__version__)
    answer = next((finding for section in shown for finding in section.findings), None)
    return Report(answer, page, files, notes)


def _files(item: Table | Picture | Block) -> Iterator[tuple[str, str | bytes]]:
    if isinstance(item, Table):
        yield from dict(csv=item.to_csv(), tex=item.to_latex(), md=item.to_markdown()).items()
    elif isinstance(item, Picture):
        figure, png, pdf = item.draw(), io.BytesIO(), io.BytesIO()
        figure.savefig(png, format="png", dpi=DPI)
        figure.set_layout_engine("none")  # it has been laid out, which takes half of the time
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        yield from dict(png=png.getvalue(), pdf=pdf.getvalue()).items()
    else:
        yield from item.files.items()


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.tests["picture"] = lambda item: isinstance(item, Picture)
    environment.tests["table"] = lambda item: isinstance(item, Table)
    return environment.get_template("page.html.jinja")
