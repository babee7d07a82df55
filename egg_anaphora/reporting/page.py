"""The report: which tables and figures it has, in what order, and the files that hold them.

`_sections` names the function behind each one, so a change to the report starts there.
"""

import base64
import contextlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.style

from ..analysis.grammar import FORMATS
from ..files import write_atomically
from ..version import __version__
from . import comparisons, curves, figures, maps, overview, proofs, tables, teaching
from .collect import ANAPHORIC, FinishedRun, Remark
from .conditions import Condition, find_conditions
from .drawing import COLOURS, STYLE, Picture
from .examples import examples_table, read_languages
from .findings import Finding, findings
from .formats import Table, to_csv, to_latex, to_markdown
from .glosses import Glosses, gloss
from .learnability import FIGURE_4, add_figure_4
from .lettering import choose_fonts
from .seeds import seeds_csv

PAGE = "report.html"
FILES = "report"  # the folder beside it
MAX_SERIES = len(COLOURS)
_LIST = ".files"  # what the last report wrote, so that the next can remove what it no longer has

Item = Table | Picture | Glosses


@dataclass(frozen=True)
class Report:
    conditions: list[Condition]
    remarks: dict[tuple[str, str], list[str]]  # each kind and text once, with its runs
    findings: list[Finding]
    sections: dict[str, list[Item]]  # by heading


def build_report(
    runs: list[FinishedRun], remarks: list[Remark], axes: list[list[str]] | None
) -> Report:
    """`axes` are the pairs of settings to map; None chooses a pair, if two were swept."""
    learn, learn_twins = find_conditions(runs, "learn")
    play, play_twins = find_conditions(runs, "play")
    twins = {remark.run: remark for remark in learn_twins + play_twins}
    remarks = [remark for remark in remarks if remark.run not in twins]
    remarks += [*twins.values(), *add_figure_4(learn)]
    found = [maps.build_map(play, *pair) for pair in dict.fromkeys(map(tuple, axes or ()))]
    found = found or [*filter(None, [maps.default_map(play)])]
    sections = {}
    with matplotlib.style.context(["default", STYLE, _fonts(learn + play, remarks)]):
        for heading, items in _sections(learn, play, found, remarks).items():
            if kept := [i for i in items if i and (not isinstance(i, Table) or i.parts())]:
                sections[heading] = kept
    said = defaultdict(list)
    for run, kind, text in sorted(set(remarks), key=lambda one: (one.kind == "warning", one)):
        said[kind, text].append(run)
    return Report(learn + play, said, findings(learn, play), sections)


def _fonts(conditions: list[Condition], remarks: list[Remark]) -> dict[Any, Any]:
    texts = {
        c: " ".join(map(str, [c.label, *c.roles.names, *c.settings.values()])) for c in conditions
    }
    families, missing = choose_fonts(" ".join(texts.values()))
    for condition, text in texts.items():
        if lacking := "".join(character for character in missing if character in text):
            warning = (
                f"no font here has {lacking!r}, so figures give each one's number, such as "
                f"[U+{ord(lacking[0]):04X}]; install such a font, or use --label"
            )
            remarks += [Remark(run.name, "warning", warning) for run in condition.runs]
    return {"font.family": families}


def _sections(
    learn: list[Condition], play: list[Condition], found: list[maps.Map], remarks: list[Remark]
) -> dict[str, list[Item | None]]:
    def draw(
        figure: Callable[..., Picture | None], of: list[Condition], *more: Any
    ) -> Picture | None:
        picture = figure(_leading(of), *more) if of else None
        if picture and len(of) > MAX_SERIES:
            note = f" It shows {MAX_SERIES} of {len(of)} conditions; choose others with --where."
            return replace(picture, caption=picture.caption + note)
        return picture

    both, logs = learn + play, curves.Logs(remarks)
    taught = learn * teaching.goes_beyond_the_paper(learn)
    languages = [*read_languages(_leading(play) + _leading(learn), remarks)]
    return {
        "Conditions": [overview.overview_table(both)],
        "Examples": [gloss(languages), examples_table(languages)],
        "Anaphora": [
            proofs.proofs_table(both),
            proofs.wug_table(both),
            tables.anaphora_table(both),
            draw(curves.anaphora_curves, play, logs),
            proofs.stories_table(both),
            draw(curves.story_curves, _having(play + learn, "stories/"), logs),
            proofs.proofs_by_seed(both),
            tables.verdicts_table(both),
        ],
        "Map": [item for one in found for item in (maps.map_figure(one), maps.map_table(one))],
        "Learnability": [
            tables.table_1(learn),
            comparisons.learnability_tests(learn),
            teaching.teaching_table(taught),
            teaching.teaching_tests(taught),
            draw(curves.learn_curves, learn, logs),
            draw(figures.figure_4, learn),
            comparisons.ambiguity_tests(learn, FIGURE_4, 4),
            tables.ambiguity_table(learn, FIGURE_4, 4),
        ],
        "Transmission": [
            teaching.survival_table(play),
            draw(teaching.generation_curves, _having(play, "generations/")),
            teaching.generations_table(play),
        ],
        "Success": [
            tables.accuracy_table(both),
            tables.accuracy_by_group(play),
            draw(curves.play_curves, play, logs),
        ],
        "Uniqueness": [
            tables.table_2(both),
            comparisons.uniqueness_tests(play),
            draw(figures.uniqueness_figure, [c for c in both if c.has("uniqueness_control/")]),
            tables.control_table(both),
            comparisons.control_tests(both),
        ],
        "Length": [
            tables.table_3(play),
            comparisons.length_tests(play),
            tables.length_by_group(play),
            draw(figures.groups_figure, play),
            draw(curves.length_curves, play, logs),
        ],
        "Ambiguity": [
            draw(figures.figure_5, play),
            comparisons.ambiguity_tests(play, "predictive_ambiguity", 5),
            tables.ambiguity_table(play, "predictive_ambiguity", 5),
        ],
        "Settings": [tables.conditions_table(both), overview.terms_table(both)],
    }


def _having(conditions: list[Condition], prefix: str) -> list[Condition]:
    """Those with such numbers; or all, where they fit, so that each keeps its colour."""
    having = [condition for condition in conditions if condition.has(prefix)]
    return conditions if having and len(conditions) <= MAX_SERIES else having


def _leading(conditions: list[Condition]) -> list[Condition]:
    """As many as a figure can hold: the paper's, then those with most seeds. Not the best."""
    first = sorted(conditions, key=lambda c: (not c.paper_name, -len(c.runs)))[:MAX_SERIES]
    return [condition for condition in conditions if condition in first]


def write_report(report: Report, title: str, folder: Path) -> Path:
    """Write the page and its files into `folder`, and return the page's path."""
    files: dict[str, str | bytes] = {}
    if report.conditions:
        files["seeds.csv"] = seeds_csv(report.conditions)
        lines = [f"{topic}: {' '.join(said)}" for topic, said in report.findings]
        files["findings.md"] = FORMATS["markdown"].items(lines) + "\n"
    for item in (item for items in report.sections.values() for item in items):
        if isinstance(item, Table):
            writers = {"csv": to_csv, "tex": to_latex, "md": to_markdown}
            files |= {f"{item.name}.{ending}": write(item) for ending, write in writers.items()}
        elif isinstance(item, Glosses):
            files |= {"glosses.tex": item.render("latex"), "glosses.md": item.render("markdown")}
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
    environment.tests["glosses"] = lambda item: isinstance(item, Glosses)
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
