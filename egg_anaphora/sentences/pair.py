"""The batches of agents that say sentences, and the language that they speak."""

from typing import Any

import numpy as np
from torch import Tensor

from ..data import Batch, encode
from ..language import Language
from ..registry import Result
from ..roles import EOS, UNSEEN, WUG
from ..runs.measuring import measure_run
from ..runs.training.pair import Pair
from .measures.equations import mean_by_group, role_entropies
from .worlds.base import SentenceWorld, SpeakAndListen, handcrafted_speaker
from .worlds.pairing import as_repeats

_OF_FALSE_PAIRS = "anaphora", "links", "signal_length_by_split", "accuracy_by_group"


class SentencePair(Pair):
    @property
    def is_taught(self) -> bool:
        """A run of `learn` is measured on the language that it is taught."""
        return self.plan.settings.game == "learn"

    def inputs(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        meanings = self.dataset.meanings[rows]
        return meanings, meanings[:, : self.dataset.roles.n_known]

    def encode(self, meanings: np.ndarray) -> Tensor:
        return encode(meanings, self.dataset)[0]

    def batch(self, rows: np.ndarray) -> Batch:
        return encode(self.dataset.meanings[rows], self.dataset)

    def observe(self, validation: Any = None) -> tuple[Language, dict[str, Any]]:
        dataset, rows = self.dataset, np.arange(len(self.dataset.meanings))
        if validation is None:
            parts = [self._play(rows)]
        else:
            probes = np.concatenate([dataset.rows(WUG), dataset.rows(UNSEEN)])
            rows = np.concatenate([dataset.rows("validation"), probes])
            logits = validation.receiver_output.view(*validation.labels.shape, -1)
            parts = [(validation.message.cpu().numpy(), *_readings(logits))]
            parts += [self._play(probes)] if len(probes) else []
        signals, guesses, entropies = map(np.concatenate, zip(*parts, strict=True))
        meanings, context = self.inputs(rows)
        language = Language(
            meanings,
            signals,
            dataset.words,
            guesses=np.hstack([context, guesses]),
            splits=dataset.splits[rows],
            symbols=self.plan.spelling,
            roles=dataset.roles,
        )
        classes = np.zeros(len(dataset.words), int) if dataset.classes is None else dataset.classes
        observed = dict(language=language, entropies=entropies, listen=self.listen, classes=classes)
        if "uniqueness_top" in (values := self.plan.settings.values()):
            observed["top"] = values["uniqueness_top"] or None
        return language, observed

    def further_tests(self, split: str, table: Language) -> Result:
        """A world's tests need a signal for any meaning, which a taught table lacks."""
        world = self.plan.settings.world
        assert isinstance(world, SentenceWorld)
        if not (speak := handcrafted_speaker(self.plan) if self.is_taught else self.speak):
            return {}
        found = world.tests(SpeakAndListen(speak, self.listen), split)
        if split == "test" and not self.is_taught and getattr(world, "false_pairing", False):
            measures = measure_run(with_users=False, language=as_repeats(table))
            found["false_pairs"] = {k: measures[k] for k in _OF_FALSE_PAIRS if k in measures}
        return found

    def lesson_curves(self) -> Result:
        """The data of the paper's Figure 4."""
        dataset, rows = self.dataset, self.dataset.rows("train")
        ambiguity = mean_by_group(dataset.meanings[rows], self._play(rows)[2], dataset.roles)
        return {"ambiguity_by_epoch": ambiguity}

    def _play(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """The signals (N, T), and the receiver's guesses and their entropies (N, told roles)."""
        if self.is_taught:
            signals = np.pad(self.plan.taught.signals[rows], [(0, 0), (0, 1)], constant_values=EOS)
        else:
            signals = self.say_rows(rows)
        readings = map(_readings, self.logits(signals[:, :-1], self.inputs(rows)[1]))
        return signals, *map(np.concatenate, zip(*readings, strict=True))


def _readings(logits: Tensor) -> tuple[np.ndarray, np.ndarray]:
    scores = logits.cpu().numpy()
    return scores.argmax(axis=2), role_entropies(scores)
