"""All the measures of one language."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..languages.arrays import language_from_arrays
from ..languages.interactions import unpack_interaction
from ..languages.sentences import Reading
from ..measures import compositionality
from ..measures.ambiguity import predictive_ambiguity
from ..measures.anaphora import Finding, anaphora_test
from ..measures.false_pairing import uniqueness_control
from ..measures.length import mean, signal_length
from ..measures.uniqueness import TOP, signal_uniqueness
from ..measures.wug import wug_test
from ..world.language import Language
from ..world.roles import PAPER, SPLITS, WUG
from .results import Measures, with_reasons
from .spelling import spelt_evidence, spelt_test

PAPER_NAMES = {link: name for name, link in PAPER.links.items()}


def analyse_language(language: Language, seed: int = 0, top: int | None = TOP) -> Measures:
    """Every measure that the language allows, with the evidence. Keys: docs/analyse.md."""
    if not isinstance(language, Language):
        raise InputError("analyse_language needs a Language; for a file, call read_language first")
    measures, findings = _measure(language, seed, top)
    result: Measures = {"n_rows": len(language.meanings), **measures}
    result["evidence"] = {
        PAPER_NAMES.get(link, link): spelt_evidence(language, link, finding, seed)
        for link, finding in findings.items()
    }
    told = language.meanings[:, language.roles.n_known :], language.signals
    padded, unpadded = compositionality.topographic_similarity(*told, np.random.default_rng(seed))
    result["compositionality"] = {
        "topsim": padded,
        "topsim_unpadded": unpadded,
        "posdis": compositionality.positional_disentanglement(*told),
        "bosdis": compositionality.bag_of_symbols_disentanglement(*told),
    }
    result["notes"] = list(language.notes)
    return with_reasons(result)


def analyse_arrays(
    meanings: Any,
    signals: Any,
    *,
    guesses: Any = None,
    splits: Any = None,
    eos: str | int | None = None,
    roles: Sequence[str] | None = None,
    context: int = 0,
    seed: int = 0,
    top: int | None = TOP,
) -> Measures:
    """`analyse_language` for meanings (N, roles) and N signals, which may differ in length.

    Each may be an array, a tensor or nested lists, of any tokens. `roles` names the columns.
    """
    reading = Reading(eos, context=context)
    language = language_from_arrays(meanings, signals, guesses, splits, roles, reading)
    return analyse_language(language, seed, top)


def analyse_interaction(
    interaction: Any,
    *,
    words: Sequence[str] | None = None,
    roles: Sequence[str] | None = None,
    context: int = 0,
    seed: int = 0,
    top: int | None = TOP,
) -> Measures:
    """`analyse_language` for an EGG Interaction. `words` names the word numbers in the evidence."""
    language, logits = unpack_interaction(interaction, words, roles, Reading(context=context))
    return with_reasons({**analyse_language(language, seed, top), **ambiguity_of(language, logits)})


def ambiguity_of(language: Language, logits: np.ndarray | None) -> Measures:
    if logits is None:
        return {}
    return {"predictive_ambiguity": predictive_ambiguity(language.meanings, logits, language.roles)}


def core_measures(language: Language, seed: int = 0, top: int | None = TOP) -> Measures:
    """The measures that go in a run's result.json."""
    return with_reasons(_measure(language, seed, top)[0])


def _measure(language: Language, seed: int, top: int | None) -> tuple[Measures, dict[str, Finding]]:
    if seed < 0:
        raise InputError(f"the seed is {seed}; use 0 or more")
    meanings, signals, roles = language.meanings, language.signals, language.roles
    splits = {"all": np.ones(len(meanings), dtype=bool)}
    if language.splits is not None:
        masks = {split: np.asarray(language.splits) == split for split in (*SPLITS, WUG)}
        splits = {split: rows for split, rows in masks.items() if split != WUG or rows.any()}
    has_train = "train" in splits and splits["train"].any()
    chosen = splits["train"] if has_train else slice(None)
    measured = meanings[chosen], signals[chosen]
    uniqueness_rng, control_rng, test_rng = np.random.default_rng(seed).spawn(3)
    uniqueness = signal_uniqueness(*measured, uniqueness_rng, top, roles=roles)
    control = uniqueness_control(*measured, control_rng, top, roles=roles).items()
    findings = anaphora_test(meanings, signals, test_rng, roles)
    links = {link: spelt_test(language, finding) for link, finding in findings.items()}

    result: Measures = {}
    right = None
    if language.guesses is not None:
        right = (language.guesses == meanings)[:, roles.n_known :].all(axis=1)
        groups = roles.groups(meanings).items()
        by_group = {
            split: {group: mean(right[rows & members]) for group, members in groups}
            for split, rows in splits.items()
        }
        result["accuracy"] = {split: shares["all"] for split, shares in by_group.items()}
        result["accuracy_by_group"] = by_group
    result |= {
        "measured_on": "train" if has_train else "all",
        "signal_length": signal_length(*measured, roles),
        "signal_length_by_split": {
            split: signal_length(meanings[rows], signals[rows], roles)
            for split, rows in splits.items()
        },
        "signal_uniqueness": uniqueness,
        "uniqueness_control": {name: one and one.mean for name, one in control},
        "uniqueness_control_sd": {name: one and one.sd for name, one in control},
        "uniqueness_at_control_size": {name: one and one.true_repeats for name, one in control},
        "anaphora": {name: links[link] for link, name in PAPER_NAMES.items() if link in links},
        "links": links,
    }
    if WUG in splits:
        named = np.asarray(language.splits)
        result["wug"] = wug_test(meanings, signals, right, named, roles, "test", language.symbols)
    return result, findings
