"""The report: which tables and figures it has, in what order, and the files that hold them."""

import base64
import contextlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import jinja2
import matplotlib.style

from ..files import write_atomically
from ..version import __version__
from . import comparisons, curves, figures, maps, proofs, tables
from .collect import ANAPHORIC, FinishedRun, Remark
from .conditions import Condition, find_conditions
from .drawing import COLOURS, STYLE, Picture
from .examples import examples_table
from .formats import Table, to_csv, to_latex, to_markdown
from .learnability import FIGURE_4, add_figure_4
from .seeds import seeds_csv

PAGE = "report.html"
FILES = "report"  # the folder beside it
MAX_SERIES = len(COLOURS)
_LIST = ".files"  # what the last report wrote, so that the next can remove what it no longer has

Sections = dict[str, list[Table | Picture]]  # by heading


@dataclass(frozen=True)
class Report:
    conditions: list[Condition]
    remarks: dict[tuple[str, str], list[str]]  # each kind and text once, with its runs
    sections: Sections


def build_report(
    runs: list[FinishedRun], remarks: list[Remark], axes: list[list[str]] | None
) -> Report:
    """`axes` are the pairs of settings to map; None chooses a pair, if two were swept."""
    learn, learn_twins = find_conditions(runs, "learn")
    play, play_twins = find_conditions(runs, "play")
    twins = {remark.run: remark for remark in learn_twins + play_twins}
    remarks = [remark for remark in remarks if remark.run not in twins]
    remarks += [*twins.values(), *add_figure_4(learn)]
    pairs = dict.fromkeys(map(tuple, axes or maps.default_axes(play)))
    found = [maps.build_map(play, *pair) for pair in pairs]
    sections: Sections = {}
    with matplotlib.style.context(["default", STYLE]):
        for heading, items in _sections(learn, play, found, remarks).items():
            if kept := [item for item in items if isinstance(item, Picture) or item.rows]:
                sections[heading] = kept
    said = defaultdict(list)
    for run, kind, text in sorted(set(remarks), key=lambda one: (one.kind == "warning", one)):
        said[kind, text].append(run)
    return Report(learn + play, said, sections)


def _sections(
    learn: list[Condition], play: list[Condition], found: list[maps.Map], remarks: list[Remark]
) -> Sections:
    def draw(figure: Callable[[list[Condition]], Picture], of: list[Condition]) -> list[Picture]:
        more = f" It shows {MAX_SERIES} of {len(of)} conditions; choose others with --where."
        drawn = [figure(_leading(of))] if of else []
        return [replace(one, caption=one.caption + more * (len(of) > MAX_SERIES)) for one in drawn]

    both = learn + play
    return {
        "Map": [item for one in found for item in (maps.map_figure(one), maps.map_table(one))],
        "Runs": [tables.conditions_table(both)],
        "Anaphora": [
            proofs.proofs_table(both),
            proofs.wug_table(both),
            proofs.stories_table(both),
            tables.anaphora_table(both),
            proofs.proofs_by_seed(both),
            tables.verdicts_table(both),
        ],
        "Learnability": [
            tables.table_1(learn),
            comparisons.learnability_tests(learn),
            *draw(curves.learn_curves, learn),
            *draw(figures.figure_4, learn),
            comparisons.ambiguity_tests(learn, FIGURE_4, 4),
            tables.ambiguity_table(learn, FIGURE_4, 4),
        ],
        "Success": [
            tables.accuracy_table(both),
            tables.accuracy_by_group(play),
            *draw(lambda shown: curves.play_curves(shown, remarks), play),
        ],
        "Uniqueness": [
            tables.table_2(both),
            comparisons.uniqueness_tests(play),
            *draw(figures.uniqueness_figure, both),
            tables.control_table(both),
            comparisons.control_tests(both),
        ],
        "Length": [
            tables.table_3(play),
            comparisons.length_tests(play),
            tables.length_by_group(play),
            *draw(figures.groups_figure, play),
        ],
        "Ambiguity": [
            *draw(figures.figure_5, play),
            comparisons.ambiguity_tests(play, "predictive_ambiguity", 5),
            tables.ambiguity_table(play, "predictive_ambiguity", 5),
        ],
        "Examples": [examples_table(_leading(learn) + _leading(play), remarks)],
    }


def _leading(conditions: list[Condition]) -> list[Condition]:
    """As many as a figure can hold: the paper's, then those with most seeds. Not the best."""
    first = sorted(conditions, key=lambda c: (not c.paper_name, -len(c.runs)))[:MAX_SERIES]
    return [condition for condition in conditions if condition in first]


def write_report(report: Report, title: str, folder: Path) -> Path:
    """Write the page and its files into `folder`, and return the page's path."""
    files: dict[str, str | bytes] = {}
    if report.conditions:
        files["seeds.csv"] = seeds_csv(report.conditions)
    for item in (item for items in report.sections.values() for item in items):
        if isinstance(item, Table):
            writers = {"csv": to_csv, "tex": to_latex, "md": to_markdown}
            files |= {f"{item.name}.{ending}": write(item) for ending, write in writers.items()}
        else:
            files |= {f"{item.name}.png": item.png, f"{item.name}.pdf": item.pdf}
    page = _render(report, title)

    (beside := folder / FILES).mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        stale = set((beside / _LIST).read_text(errors="replace").split()) - set(files)
        for path in [path for path in beside.iterdir() if path.name in stale]:
            path.unlink()
    for name, content in {_LIST: "\n".join(files), **files}.items():
        write_atomically(beside / name, content)
    write_atomically(folder / PAGE, page)
    return folder / PAGE


def _render(report: Report, title: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.tests["picture"] = lambda item: isinstance(item, Picture)
    runs = [run for condition in report.conditions for run in condition.runs]
    compared = [c for c in report.conditions if c.paper_name and c.game == "play"]
    return environment.get_template("page.html.jinja").render(
        title=title,
        report=report,
        runs=runs,
        n_left_out=sum(len(of) for (kind, _), of in report.remarks.items() if kind != "warning"),
        software=sorted({run.software for run in runs}),
        recipes=sorted({str(condition.settings.get("recipe")) for condition in compared}),
        single=[condition.label for condition in report.conditions if len(condition.runs) == 1],
        anaphoric=ANAPHORIC,
        files=FILES,
        version=__version__,
    )
