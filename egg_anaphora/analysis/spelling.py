"""A link's verdict and evidence, in the language's own words and symbols."""

from typing import Any

import numpy as np

from ..measures.anaphora import Finding, LinkTest
from ..measures.evidence import effects_by_word, forms_of, minimal_pairs, typical_pairs
from ..measures.length import mean
from ..world.language import Language


def spelt_test(language: Language, finding: Finding) -> LinkTest:
    forms = _forms(language, finding) if finding.test["verdict"] == "overt" else []
    return {**finding.test, "forms": forms}


def spelt_evidence(language: Language, link: str, finding: Finding, seed: int) -> dict[str, Any]:
    def sentence(row: int) -> dict[str, list[str]]:
        words = list(language.sentence(row).values())
        return {"meaning": words, "signal": language.spell(language.signals[row])}

    anaphor, rng = language.roles.columns(link)[0], np.random.default_rng(seed)
    pairs = minimal_pairs(finding, language.meanings, language.signals, anaphor, rng)
    shown = typical_pairs(pairs, language.meanings[:, anaphor], finding.test["verdict"])
    return {
        "anaphors": _forms(language, finding),
        "by_word": {language.words[word]: row for word, row in effects_by_word(finding).items()},
        "n_pairs": len(pairs),
        "deletions": mean([pair.kind == "deletion" for pair in pairs]),
        "substitutions": mean([pair.kind == "substitution" for pair in pairs]),
        "minimal_pairs": [
            dict(repeat=sentence(repeat), other=sentence(other), kind=kind, span=span and [*span])
            for repeat, other, kind, span, _ in shown
        ],
    }


def _forms(language: Language, finding: Finding) -> list[dict[str, Any]]:
    return [
        form
        | {
            "form": language.spell(form["form"]),
            "words": [language.words[word] for word in form["words"]],
        }
        for form in forms_of(finding)
    ]
