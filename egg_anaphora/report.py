"""Write DIR/report.html from the runs under DIR, with its tables and figures as files."""

import re
import sys

from .config.parsing import Parser
from .errors import InputError, command
from .files import user_path
from .reporting.collect import FinishedRun, Setting, as_text, collect
from .reporting.conditions import rank
from .reporting.naming import spell
from .reporting.page import FILES, build_report, write_report


@command
def main(params: list[str]) -> None:
    options = _parser().parse_args(params)
    root = user_path(options.dir)
    out = user_path(options.out_dir) if options.out_dir else root
    for path in (out / FILES, out, *out.parents):
        if path.is_file():
            raise InputError(f"{path} is a file, not a folder; move it, or give another --out_dir")
    runs, remarks = collect(root)
    everything = {run.name for run in runs}
    for choice in options.where:
        runs = _select(runs, choice)
    unwanted = everything - {run.name for run in runs}
    report = build_report(runs, [r for r in remarks if r.run not in unwanted], options.map)
    choices = (re.sub(r"[^=,]*[/\\]", "", choice) for choice in options.where)  # less any folders
    title = ", ".join([root.resolve().name, *choices])
    page = write_report(report, as_text(title), out)
    for (kind, text), names in report.remarks.items():
        line = f"{kind}: {', '.join(names)}: {text}"
        print("".join(c if c.isprintable() else "?" for c in line), file=sys.stderr)
    n_runs = sum(len(condition.runs) for condition in report.conditions)
    print(f"Wrote {page} and {out / FILES}/ (runs: {n_runs}, conditions: {len(report.conditions)})")


def _select(runs: list[FinishedRun], choice: str) -> list[FinishedRun]:
    """The runs with one of the values, and all runs of a game that has no such setting."""
    name, equals, values = choice.partition("=")
    name = name.strip()
    concerned = [run for run in runs if name in run.settings]
    if not equals or not concerned:
        raise InputError(f"--where {choice} names no setting of these runs; write FLAG=VALUE")
    present = sorted({run.settings[name] for run in concerned}, key=rank)
    wanted = []
    for text in map(str.strip, values.split(",")):
        matches = [value for value in present if _means(text, value)]
        matches += [run.settings[name] for run in concerned if run.paths.get(name) == text]
        if not matches:
            there = ", ".join(map(spell, present))
            raise InputError(f"--where {choice}: no run has {text!r}; {name} is one of {there}")
        wanted += matches
    games = {run.game for run in concerned}
    return [run for run in runs if run.game not in games or run.settings.get(name) in wanted]


def _means(text: str, value: Setting) -> bool:
    try:
        return float(text) == value
    except ValueError:
        return spell(value) in (text, text.lower())


def _parser() -> Parser:
    parser = Parser(prog=f"python -m {__package__}.report", description=__doc__)
    parser.add_argument("dir", metavar="DIR", help="a folder with runs at any depth")
    parser.add_argument(
        "--map",
        nargs=2,
        action="append",
        metavar="FLAG",
        help="two settings of play to map anaphora over, across and up, such as length_cost "
        "vocab_size; may be repeated (default: the two with most values)",
    )
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="FLAG=VALUE[,VALUE]",
        help="keep only the runs with one of these values; may be repeated",
    )
    parser.add_argument("--out_dir", metavar="OUT", help="write the report here (default: DIR)")
    return parser


if __name__ == "__main__":
    main(sys.argv[1:])
