"""What a run shows: a progress bar and a summary to a person, and JSON lines to a pipe."""

import contextlib
import json
import sys
import textwrap
from collections.abc import Iterator

import numpy as np
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from ...display.printing import missing_values, result_tables
from ...display.tables import Table, console, printable
from ...errors import shell_line
from ...registry import Result
from ..folder import report_as_damaged
from ..plan import Plan

_SHARES = dict(
    speaker_accuracy="The sender says it right",
    pair_accuracy="The sender is understood",
    still_spoken="The first language is still spoken",
)


class Display:
    """With `is_quiet`, as in a notebook, there is only the progress bar and any warnings."""

    def __init__(self, is_quiet: bool = False) -> None:
        self.is_quiet, self.is_piped = is_quiet, not (is_quiet or sys.stdout.isatty())
        self.console = console()
        self._bar: Progress | None = None
        self._warned: set[str] = set()

    def say(self, text: str) -> None:
        if not (self.is_piped or self.is_quiet):
            self.console.print("\n".join(map(printable, text.split("\n"))), soft_wrap=True)

    def log(self, line: str) -> None:
        if self.is_piped:
            print(line, flush=True)

    def warn(self, warnings: list[str]) -> None:
        for warning in warnings:
            if warning not in self._warned:
                print(f"warning: {printable(warning)}", file=sys.stderr, flush=True)
            self._warned.add(warning)

    def opening(self, plan: Plan, is_tuned: bool) -> None:
        facts, step = _facts(plan), "tuned" if is_tuned else "plain"
        recipe = f"recipe {facts['recipe']}, " if facts["recipe"] else ""
        where = f"{step} step, on {facts['device']}, in {plan.folder.path}"
        self.say(f"Engine {facts['engine']}, {recipe}{where}")
        self.log(json.dumps(facts | dict(step=step, mode="start")))

    def finished_already(self, plan: Plan) -> None:
        self.say(f"The run in {plan.folder.path} has finished already.")
        self.log(json.dumps(_facts(plan) | dict(mode="finished")))

    @contextlib.contextmanager
    def progress(self, first_epoch: int, n_epochs: int, n_batches: int) -> Iterator[None]:
        if self.is_piped:
            yield
            return
        self._n_epochs = n_epochs
        self._recent: np.ndarray | None = None
        columns = TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn(), "left"
        with Progress(*columns, console=self.console, refresh_per_second=2, transient=True) as bar:
            done, total = first_epoch * n_batches, n_epochs * n_batches
            self._bar, self._task = bar, bar.add_task("", total=total, completed=done)
            yield

    def advance(self, epoch: int, accuracy: float, length: float) -> None:
        if self._bar:
            now = np.array([accuracy, length])
            self._recent = now if self._recent is None else 0.9 * self._recent + 0.1 * now
            accuracy, length = self._recent
            text = f"epoch {epoch}/{self._n_epochs}  accuracy {accuracy:6.1%}  length {length:5.2f}"
            self._bar.update(self._task, advance=1, description=text)

    def summary(self, plan: Plan) -> None:
        """The answer and some sentences come first, and then the evidence."""
        folder = plan.folder
        result = folder.read_result()
        table, rows = folder.subject.read_table(folder), folder.subject.row_name
        with report_as_damaged(folder.result_path):
            headlines = folder.subject.headlines(result)
            scores = (
                f"The receiver gets {result['accuracy']['test']:.1%} of held-out {rows} right, and "
                f"signals have {result['signal_length']['all']:.1f} symbols."
            )
            answer = "\n".join([*headlines, scores])
            warnings = [*result["warnings"]]
            tables = [*result_tables(result), *_training_tables(result)]
        self.log(json.dumps({"mode": "result", "run_dir": str(folder.path), **result}))
        if not (self.is_piped or self.is_quiet):
            examples = "\n".join(folder.subject.examples(table, with_glosses=True))
            self.say(f"\n{answer}\n\n{textwrap.indent(examples, '  ')}\n")
            for one in filter(None, tables):
                self.console.print(one, "")
            if None in result.get("measures", {}).values():
                self.say(f"{missing_values(result)}\n")
            curves = plan.settings.tensorboard_dir or folder.path
            explore = shell_line("python", "-m", "egg_anaphora.explore", folder.path)
            self.say(f"Answer:    {headlines[-1]}")  # which the tables have scrolled away
            self.say(f"Language:  {folder.table_path}")
            self.say(f"Curves:    {shell_line('tensorboard', '--logdir', curves)}")
            self.say(f"Talk:      {explore}")
        self.warn(warnings)


def _facts(plan: Plan) -> dict[str, object]:
    values = plan.settings.values()
    facts = {name: values.get(name) for name in ("engine", "recipe", "device")}
    return facts | {"run_dir": str(plan.folder.path)}


def _training_tables(result: Result) -> Iterator[Table]:
    names = dict(_SHARES)
    if "generations" in result:
        names["still_spoken"] = "The parents' language is still spoken"
    shares = [{"": name, **result[key]} for key, name in names.items() if key in result]
    if "accuracy_with_noise" in result:
        shares.append({"": "Accuracy with noise", "test": result["accuracy_with_noise"]})
    yield Table("Shares of meanings", shares, formats=".1%")
    links = result.get("false_pairs", {}).get("links", {})
    rows = [{"Link": link, "Verdict": test["verdict"]} for link, test in links.items()]
    yield Table("False pairs, if they are counted as repeats", rows)
