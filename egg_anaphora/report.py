"""Write DIR/report.html from the runs under DIR, with its tables and figures as files."""

import re
import sys

from .display.report.conditions import Condition, rank
from .display.report.contrasts import swept
from .display.report.finished_runs import FinishedRun, Setting
from .display.report.loading import make_run_set, read_runs, with_users_measures
from .display.report.naming import spell
from .display.report.output import FILES, PAGE, check_folder, write_report
from .display.report.page import build_report
from .display.tables import printable
from .errors import InputError, command
from .files import user_path
from .runs.parsing import Parser


@command
def main(params: list[str]) -> None:
    options = _parser().parse_args(params)
    root = user_path(options.dir)
    out = user_path(options.out_dir) if options.out_dir else root
    check_folder(out)
    runs, left_out = read_runs(root)
    for choice in options.where:
        runs = _select(runs, choice)
    run_set = make_run_set([*map(with_users_measures, runs)], left_out)._replace(maps=options.map)
    for axes in options.map:
        _check_axes(run_set.play, *axes)
    choices = (re.sub(r"[^=,]*[/\\]", "", choice) for choice in options.where)  # less any folders
    report = build_report(run_set, printable(", ".join([root.resolve().name, *choices])))
    write_report(report.page, report.files, out)
    for (kind, text), names in report.notes.items():
        print(printable(f"{kind}: {', '.join(names)}: {text}"), file=sys.stderr)
    if report.answer:
        print(printable(report.answer))
    counts = f"runs: {len(run_set.runs)}, conditions: {len(run_set.conditions)}"
    print(f"Wrote {out / PAGE} and {out / FILES}/ ({counts})")


def _check_axes(play: list[Condition], across: str, up: str) -> None:
    if len(play) < 2:
        raise InputError("--map needs finished runs of play in several conditions; leave it out")
    if across == up:
        raise InputError(f"--map names {across} twice; give two different settings")
    for name in (across, up):
        if not (name.isidentifier() and any(name in c.settings for c in play)):
            choice = ", ".join(swept(play))
            raise InputError(f"--map can't use {name!r}; these runs differ in {choice}")


def _select(runs: list[FinishedRun], choice: str) -> list[FinishedRun]:
    """The runs with one of the values, and all runs of a game that has no such setting."""
    name, equals, values = map(str.strip, choice.partition("="))
    games = {run.game for run in runs if name in run.settings}
    if not equals or not games:
        raise InputError(f"--where {choice} names no setting of these runs; write FLAG=VALUE")
    present = sorted({run.settings.get(name) for run in runs if run.game in games}, key=rank)
    wanted = []
    for text in map(str.strip, values.split(",")):
        matches = [value for value in present if _matches(text, value)]
        matches += [run.settings[name] for run in runs if run.about.paths.get(name) == text]
        if not matches:
            there = ", ".join(map(spell, present))
            raise InputError(f"--where {choice}: no run has {text!r}; {name} is one of {there}")
        wanted += matches
    return [run for run in runs if run.game not in games or run.settings.get(name) in wanted]


def _matches(text: str, value: Setting) -> bool:
    try:
        return float(text) == value
    except ValueError:
        return spell(value) in (text, text.lower())


def _parser() -> Parser:
    parser = Parser("report", __doc__)
    parser.add_argument("dir", metavar="DIR", help="a folder with runs at any depth")
    parser.add_argument(
        "--map",
        nargs=2,
        action="append",
        default=[],
        metavar="FLAG",
        help="compare conditions by two settings of play alone, as rows and colours, such as "
        "length_cost vocab_size; may be repeated (default: every setting that varies)",
    )
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="FLAG=VALUE[,VALUE]",
        help="keep only the runs with one of these values; unset matches a flag with no value, and "
        "a game without that flag keeps all its runs; may be repeated",
    )
    parser.add_argument("--out_dir", metavar="OUT", help="write the report here (default: DIR)")
    return parser


if __name__ == "__main__":
    main(sys.argv[1:])
