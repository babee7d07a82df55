"""Run folders with chosen numbers in them, for testing the report without training."""

import csv
import dataclasses
import json
import zlib

import numpy as np

from egg_anaphora.display.charts import Picture
from egg_anaphora.display.report.loading import make_run_set, read_runs
from egg_anaphora.display.report.page import _files, section_modules
from egg_anaphora.roles import PAPER, SPLITS
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.runs.resolving import Inheritance, resolve

LANGUAGE = """subj1,verb1,conj,subj2,verb2,signal,guess,split
Mary,sits,and,John,walks,7 7 7 7,Mary sits and John walks,train
Mary,sits,and,John,reads,1 2 3 4,Mary sits and John reads,test
Mary,sits,and,Mary,reads,1 2 4,Mary sits and Ada reads,test
Mary,sits,and,Mary,sits,1 2,Mary sits and Mary sits,test
John,sits,and,Mary,sits,3 2 1,John sits and Mary sits,test
"""


def groups(roles):
    return roles.groups(np.empty((0, len(roles.names))))


def ambiguity(usual, repeated, roles=PAPER):
    values = {group: dict.fromkeys(roles.told, usual) for group in groups(roles)}
    for name, link in roles.links.items():
        values[f"redundant_{name}"][link.split("=")[0]] = repeated
    return values


def measures(
    accuracy=0.99, length=6.0, shorter=0.0, bigram=0.2, control=0.1, verdict="none", roles=PAPER
):
    """The verdict is that of the first link. The paper's world has the release's keys only."""
    none = dict(verdict="none", reason="made up", statistic=None, p_value=1.0, effect=0.0)
    tests = dict.fromkeys(roles.links, none | {"shortening": None})
    first = {"verdict": verdict, "p_value": 0.004, "effect": 0.5}
    first["shortening"] = {"effect": shorter / 4, "p_value": 0.004}
    tests |= dict.fromkeys([*tests][:1], none | first)
    lengths = dict.fromkeys(groups(roles), length)
    lengths |= {"fully_redundant": length - shorter, "partially_redundant": length - shorter / 2}
    return {
        "accuracy": dict.fromkeys(SPLITS, accuracy),
        "accuracy_by_group": dict.fromkeys(SPLITS, dict.fromkeys(groups(roles), accuracy)),
        "signal_length": lengths,
        "signal_length_by_split": dict.fromkeys(SPLITS, lengths),
        "signal_uniqueness": {"unigram": 0.0, "bigram": bigram, "trigram": None},
        "uniqueness_at_control_size": {"unigram": 0.0, "bigram": bigram - 0.05, "trigram": None},
        "uniqueness_control": {"unigram": 0.0, "bigram": control, "trigram": None},
        "predictive_ambiguity": ambiguity(0.01, 0.01 + bigram / 10, roles),
        "anaphora" if roles == PAPER else "links": tests,
        "warnings": [],
    }


def proofs(
    link="subj2=subj1",
    verdict="passes",
    saving=1.5,
    follows=1.0,
    marked=1.0,
    stray=0.0,
    copies=0.02,
):
    """The wug test, the swap test and whole stories, as a run in a discourse has them."""

    def sample(length, accuracy, form_share):
        return {"n": 50, "length": length, "accuracy": accuracy, "form_share": form_share}

    wug = {"verdict": verdict, "reason": "made up", "saving": saving, "forms": [["#", "3"], ["5"]]}
    wug |= {"wug": sample(6 - saving, 0.96, 0.8), "repeats": sample(4, 0.98, marked)}
    wug |= {"new": sample(6, 0.99, 0.0), "others": sample(5.5, 0.99, stray)}
    return {
        "wug": {link: wug},
        "swap": {link: {"follows": follows, "without_repeat": copies}},
        "stories": {"accuracy": 0.9, "flawless": 0.5, "by_clause": [1.0] + [0.9] * 8 + [0.8]},
    }


def story_run(root, seed=0, found=None, **flags):
    roles = resolve("play", {"world": "discourse", **flags}).world.roles
    result = measures(verdict="overt", shorter=2, roles=roles) | (found or proofs())
    result["anaphora"] = {"subject": next(iter(result["links"].values()))}
    folder = play_run(root, seed, result, world="discourse", **flags)
    rows = [",".join(roles.names) + ",signal,guess,split"]
    rows += ["Ada,sees,Bo," * (roles.n_known // 3) + "Ada,sees,Cy,3 1,Ada sees Cy,test"]
    (folder / "language.csv").write_text("\n".join(rows) + "\n")
    return folder


def write_run(root, game, result, inherited=None, **flags):
    settings = resolve(game, flags, Inheritance(defaults=inherited or {}))
    digest = zlib.crc32(repr({**flags, "random_seed": 0}).encode())
    (folder := root / f"{game}-{digest}-seed{settings.random_seed}").mkdir(parents=True)
    roles = settings.world.roles if flags.get("world") == "discourse" else PAPER
    facts = {"roles": dataclasses.asdict(roles), "versions": {"egg": None}}
    RunFolder(folder).write_config(settings, facts)
    (folder / "result.json").write_text(json.dumps(result))
    (folder / "language.csv").write_text(LANGUAGE)
    with (folder / "metrics.jsonl").open("w") as log:
        for epoch in (1, 2, 3):
            line = {"epoch": epoch, "acc": result["accuracy"]["test"] * epoch / 3, "length": 7}
            print(json.dumps(line | {"mode": "train", "rounds": 1000 * epoch}), file=log)
            print(json.dumps(line | {"mode": "test", "signal_uniqueness/bigram": 0.1}), file=log)
    return folder


def play_run(root, seed=0, result=None, **flags):
    return write_run(root, "play", result or measures(), random_seed=seed, **flags)


def learn_run(root, language, seed, scores, **flags):
    """Ambiguity is epoch / 100, and twice that at a repeated role."""
    epochs = range(1, len(scores) + 1)
    result = measures(accuracy=scores[-1]) | {
        "epochs_to_perfect": scores.index(1) + 1 if 1 in scores else None,
        "test_accuracy": scores,
        "train_loss": [1 / epoch for epoch in epochs],
        "ambiguity_by_epoch": [ambiguity(epoch / 100, epoch / 50) for epoch in epochs],
    }
    return write_run(root, "learn", result, language=language, random_seed=seed, **flags)


def conditions(root, game="play"):
    return getattr(make_run_set(*read_runs(root)), game)


class Shown:
    """What some sections of a report would show, with no figure drawn and no file written."""

    def __init__(self, root, *sections, maps=()):
        self.run_set = make_run_set(*read_runs(root))._replace(maps=maps)
        parts = [
            part
            for name in sections
            for module, runs in section_modules(self.run_set).items()
            if module.__name__.rpartition(".")[2].removesuffix("_section") == name
            for part in filter(None, module.build(runs))
        ]
        self.items = {part.name: part for part in parts if not isinstance(part, str)}
        self.figures = {part.name: part for part in parts if isinstance(part, Picture)}
        self.findings = [part for part in parts if isinstance(part, str)]
        self.said = " ".join(self.findings)

    def rows(self, name, *columns):
        """Those columns of a table, as they read."""
        table = self.items[name]
        rows = [dict(zip(table.columns, table.texts(row), strict=True)) for row in table.rows]
        return [[row.get(column, "–") for column in columns] for row in rows]


def undrawn_files(item, but=()):
    """In place of page._files: drawing the figures is most of a report's time."""
    return [("png", b"")] if isinstance(item, Picture) and item.name not in but else _files(item)


def read_csv(root, name):
    with (root / "report" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def page_of(root):
    return (root / "report.html").read_text(encoding="utf-8")


def perfect_from(epoch, n_epochs=8):
    return [1 if now >= epoch else 0.5 for now in range(1, n_epochs + 1)]
