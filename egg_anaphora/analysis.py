"""All the measures of one language, as plain values that JSON can hold."""

from dataclasses import asdict
from typing import Any

import numpy as np

from .corpus import Language
from .meanings import SPLITS, group_masks
from .measures.anaphora import RoleTest, Statistic, anaphora_test
from .measures.length import signal_length
from .measures.uniqueness import signal_uniqueness, uniqueness_control


def core_measures(language: Language, seed: int = 0, top: int | None = 100) -> dict[str, Any]:
    """The measures that go in a run's result.json. See docs/analyse.md for the keys."""
    meanings, signals = language.meanings, language.signals
    splits = _split_masks(language)
    measured_on = "train" if "train" in splits and splits["train"].any() else "all"
    rows = splits["train"] if measured_on == "train" else slice(None)
    uniqueness_rng, control_rng, test_rng = np.random.default_rng(seed).spawn(3)
    control = uniqueness_control(meanings[rows], signals[rows], control_rng, top)

    result: dict[str, Any] = {}
    if language.guesses is not None:
        right = (language.guesses == meanings).all(axis=1)
        groups = group_masks(meanings)
        by_group = {
            split: {group: _share(right[mask & members]) for group, members in groups.items()}
            for split, mask in splits.items()
        }
        result["accuracy"] = {split: shares["all"] for split, shares in by_group.items()}
        result["accuracy_by_group"] = by_group
    return result | {
        "measured_on": measured_on,
        "signal_length": signal_length(meanings[rows], signals[rows]),
        "signal_length_by_split": {
            split: signal_length(meanings[mask], signals[mask]) for split, mask in splits.items()
        },
        "signal_uniqueness": signal_uniqueness(meanings[rows], signals[rows], uniqueness_rng, top),
        "uniqueness_control": {name: one and one.mean for name, one in control.items()},
        "anaphora": {
            role: _plain(test) for role, test in anaphora_test(meanings, signals, test_rng).items()
        },
    }


def _split_masks(language: Language) -> dict[str, np.ndarray]:
    if language.splits is None:
        return {"all": np.ones(len(language.meanings), dtype=bool)}
    return {split: np.asarray(language.splits) == split for split in SPLITS}


def _share(hits: np.ndarray) -> float | None:
    return float(hits.mean()) if len(hits) else None


def _plain(test: RoleTest) -> dict[str, Any]:
    return {
        key: value._asdict() if isinstance(value, Statistic) else value
        for key, value in asdict(test).items()
    }
