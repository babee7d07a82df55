"""What a run shows: a progress bar and a summary in a terminal, and JSON lines in a pipe."""

import contextlib
import json
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from ..languages.corpus import Language
from ..world.roles import DISJOINT_GROUPS, EOS, SUBJ1, SUBJ2, VERB1, VERB2, group_masks


def example_lines(words: Sequence[str], meanings: np.ndarray, signals: np.ndarray) -> list[str]:
    """A sentence of each group with its signal, as near to minimal pairs as the rows allow."""
    masks = group_masks(meanings)
    model = meanings[masks["fully_redundant"].argmax()]
    is_same = meanings == model
    likeness = 2 * is_same[:, [SUBJ1, VERB1]].sum(axis=1) + is_same[:, [SUBJ2, VERB2]].sum(axis=1)
    rows = [np.where(masks[group], likeness, -1).argmax() for group in DISJOINT_GROUPS]
    sentences = [" ".join(words[word] for word in meanings[row]) for row in rows]
    spoken = [" ".join(str(s) for s in signals[row] if s != EOS) or "(silence)" for row in rows]
    width = max(map(len, sentences))
    return [f"{a:{width}}  ->  {b}" for a, b in zip(sentences, spoken, strict=True)]


def _cells(values: dict[str, float | None], form: str) -> str:
    return ", ".join(
        f"{key.replace('_', ' ')} {'undefined' if value is None else format(value, form)}"
        for key, value in values.items()
    )


def _verdict(test: dict[str, Any]) -> str:
    return test["verdict"] + ("" if test["p_value"] is None else f" (p = {test['p_value']:.3f})")


def _results_table(result: dict[str, Any]) -> Table:
    table = Table(show_header=False, box=box.SIMPLE)
    table.add_column(style="bold", no_wrap=True)
    table.add_row("Accuracy", _cells(result["accuracy"], ".1%"))
    if "epochs_to_perfect" in result:
        table.add_row("Perfect at epoch", str(result["epochs_to_perfect"] or "never"))
    ends = ("all", "non_redundant", "fully_redundant")
    table.add_row("Signal length", _cells({g: result["signal_length"][g] for g in ends}, ".2f"))
    table.add_row("Signal uniqueness", _cells(result["signal_uniqueness"], ".3f"))
    # Uniqueness grows with the sample, so only these two rows may be compared.
    table.add_row("  at the control's size", _cells(result["uniqueness_at_control_size"], ".3f"))
    table.add_row("  control: false pairings", _cells(result["uniqueness_control"], ".3f"))
    ambiguity = {k: v for k, v in result["predictive_ambiguity"]["all"].items() if k != "conj"}
    table.add_row("Ambiguity (nats)", _cells(ambiguity, ".3f"))
    for role, test in result["anaphora"].items():
        table.add_row(f"Anaphora: {role}", f"{_verdict(test)}: {test['reason']}")
    if "false_pairs" in result:
        for role, test in result["false_pairs"]["anaphora"].items():
            table.add_row(f"False pairs: {role}", f"{_verdict(test)}, if counted as repeats")
    return table


class Display:
    def __init__(self) -> None:
        self.is_piped = not sys.stdout.isatty()
        self.console = Console(markup=False, highlight=False, emoji=False)
        self._bar: Progress | None = None

    def say(self, text: str, **facts: Any) -> None:
        """`text` for a person, or `facts` for a program."""
        if self.is_piped:
            self.log(json.dumps(facts))
        else:
            self.console.print(text, soft_wrap=True)

    def log(self, line: str) -> None:
        if self.is_piped:
            print(line, flush=True)

    @contextlib.contextmanager
    def progress(self, first_epoch: int, n_epochs: int, n_batches: int) -> Iterator[None]:
        if self.is_piped:
            yield
            return
        self._n_epochs = n_epochs
        self._recent: np.ndarray | None = None
        columns = TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn(), "left"
        with Progress(*columns, console=self.console, refresh_per_second=2, transient=True) as bar:
            self._bar = bar
            self._task = bar.add_task(
                "", total=n_epochs * n_batches, completed=first_epoch * n_batches
            )
            yield

    def advance(self, epoch: int, accuracy: float, length: float) -> None:
        if self._bar:
            now = np.array([accuracy, length])
            self._recent = now if self._recent is None else 0.9 * self._recent + 0.1 * now
            text = "epoch {}/{}  accuracy {:6.1%}  length {:5.2f}".format(
                epoch, self._n_epochs, *self._recent
            )
            self._bar.update(self._task, advance=1, description=text)

    def summary(
        self, result: dict[str, Any], language: Language, folder: Path, curves: Path
    ) -> None:
        if self.is_piped:
            self.log(json.dumps({"mode": "result", "run_dir": str(folder), **result}))
        else:
            self.console.print(_results_table(result))
            for line in example_lines(language.words, language.meanings, language.signals):
                self.console.print(f"  {line}")
            self.say(f"\nLanguage:  {folder / 'language.csv'}")
            self.say(f"Curves:    tensorboard --logdir {shlex.quote(str(curves))}")
        self.warn(result["warnings"])

    def warn(self, warnings: list[str]) -> None:
        for warning in warnings:
            print(f"warning: {warning}", file=sys.stderr, flush=True)
