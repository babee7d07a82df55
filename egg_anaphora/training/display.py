"""What a run shows: a progress bar and a summary in a terminal, and JSON lines in a pipe."""

import contextlib
import json
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from ..analysis.grammar import induce_grammar, render_example
from ..analysis.proofs import caveat_of, proof_tables
from ..errors import shell_line
from ..storage.folder import RunFolder
from ..world.language import Language
from ..world.roles import Roles

_SHARES = dict(
    speaker_accuracy="Sender says it right",
    pair_accuracy="Sender is understood",
    still_spoken="Still spoken",
)


def sentence_of(language: Language, row: Any) -> str:
    """With its context, if it has one, in brackets."""
    words, known = list(language.sentence(row).values()), language.roles.n_known
    return f"({' '.join(words[:known])}) " * bool(known) + " ".join(words[known:])


def example_lines(language: Language) -> list[str]:
    """A sentence of each group with its signal, as near to minimal pairs as the rows allow."""
    meanings, roles = language.meanings, language.roles
    groups = roles.groups(meanings)
    model = meanings[(groups["fully_redundant"] * 2 + ~groups["non_redundant"]).argmax()]
    weights = np.full(len(model), 4)  # it matters least what a role that can repeat holds
    weights[[roles.columns(link)[0] for link in roles.links.values()]] = 1
    likeness = (meanings == model) @ weights
    shown = [rows for name, rows in groups.items() if name not in ("all", "partially_redundant")]
    chosen = dict.fromkeys(np.where(rows, likeness, -1).argmax() for rows in shown if rows.any())
    sentences = [sentence_of(language, row) for row in chosen]
    spoken = [" ".join(language.spell(language.signals[row])) or "(silence)" for row in chosen]
    width = max(map(len, sentences))
    return [f"{a:{width}}  ->  {b}" for a, b in zip(sentences, spoken, strict=True)]


def _sentences(language: Language) -> str:
    """Minimal pairs, and then glossed sentences where the grammar can explain them."""
    glossed = [render_example(example) for example in induce_grammar(language).examples[:4]]
    return textwrap.indent("\n\n".join(["\n".join(example_lines(language)), *glossed]), "  ")


def _cells(values: dict[str, float | None], form: str) -> str:
    return ", ".join(
        f"{key.replace('_', ' ')} {'undefined' if value is None else format(value, form)}"
        for key, value in values.items()
    )


def _verdict(test: dict[str, Any]) -> str:
    return test["verdict"] + ("" if test["p_value"] is None else f" (p = {test['p_value']:.3f})")


def _results_table(result: dict[str, Any], roles: Roles) -> Table:
    table = Table(show_header=False, box=box.SIMPLE)
    table.add_column(style="bold", no_wrap=True)
    table.add_row("Accuracy", _cells(result["accuracy"], ".1%"))
    if "accuracy_with_noise" in result:
        table.add_row("  test, with noise", f"{result['accuracy_with_noise']:.1%}")
    for key, name in _SHARES.items():
        if key in result:
            table.add_row(name, _cells(result[key], ".1%"))
    for row in result.get("generations", []):
        kept = {key: row[key] for key in ("accuracy", "length", "coverage", "inherited")}
        table.add_row(f"Generation {row['generation']}", _cells(kept, ".2f"))
    if "epochs_to_perfect" in result:
        table.add_row("Perfect at epoch", str(result["epochs_to_perfect"] or "never"))
    ends = ("all", "non_redundant", "fully_redundant")
    table.add_row("Signal length", _cells({g: result["signal_length"][g] for g in ends}, ".2f"))
    table.add_row("Signal uniqueness", _cells(result["signal_uniqueness"], ".3f"))
    # Uniqueness grows with the sample, so only these two rows may be compared.
    table.add_row("  at the control's size", _cells(result["uniqueness_at_control_size"], ".3f"))
    table.add_row("  control: false pairings", _cells(result["uniqueness_control"], ".3f"))
    table.add_row("Ambiguity (nats)", _cells(result["predictive_ambiguity"]["all"], ".3f"))
    for name, link in roles.links.items():
        key, at = ("links", link) if "links" in result else ("anaphora", name)  # as in format 1
        test, caveat = result[key][at], caveat_of(result, link)
        table.add_row(f"Anaphora: {name}", f"{_verdict(test)}{caveat}: {test['reason']}")
        if "false_pairs" in result:
            verdict = _verdict(result["false_pairs"][key][at])
            table.add_row(f"False pairs: {name}", f"{verdict}, if counted as repeats")
    return table


class Display:
    def __init__(self) -> None:
        self.is_piped = not sys.stdout.isatty()
        self.console = Console(markup=False, highlight=False, emoji=False)
        self._bar: Progress | None = None
        self._warned: set[str] = set()

    def say(self, text: str) -> None:
        if not self.is_piped:
            self.console.print(text, soft_wrap=True)

    def opening(self, settings: Any, folder: RunFolder, is_tuned: bool) -> None:
        recipe, step = getattr(settings, "recipe", None), "tuned" if is_tuned else "plain"
        named = f"recipe {recipe}, " if recipe else ""
        where = f"{step} step, on {settings.device}, in {folder.path}"
        self.say(f"Engine {settings.engine}, {named}{where}")
        if folder.finished:
            self.say("This run has finished already.")
        facts = dict(engine=settings.engine, recipe=recipe, device=settings.device, step=step)
        mode = "finished" if folder.finished else "start"
        self.log(json.dumps(facts | dict(run_dir=str(folder.path), mode=mode)))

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

    def summary(self, result: Any, language: Language, folder: Path, curves: str | None) -> None:
        tables = _results_table(result, language.roles), *proof_tables(result)
        self.log(json.dumps({"mode": "result", "run_dir": str(folder), **result}))
        if not self.is_piped:
            for table in tables:
                self.console.print(table, "")
            self.console.print(_sentences(language), soft_wrap=True)
            self.say(f"\nLanguage:  {folder / 'language.csv'}")
            self.say(f"Curves:    {shell_line('tensorboard', '--logdir', curves or folder)}")
        self.warn(result["warnings"])

    def warn(self, warnings: list[str]) -> None:
        for warning in warnings:
            if warning not in self._warned:
                print(f"warning: {warning}", file=sys.stderr, flush=True)
            self._warned.add(warning)
