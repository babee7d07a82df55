"""A world for gapping, as in "Ann likes tea and Bob (likes) jam".

python -m egg_anaphora.play --plugin examples/gapping_world.py --world gapping --n_things 6
"""

import itertools
from dataclasses import replace

import numpy as np

import egg_anaphora as ea

PEOPLE = ["Ann", "Bob", "Eve"]
VERBS = ["likes", "buys", "makes", "sells", "wants", "finds"]
THINGS = ["tea", "jam", "rice", "soup", "cake", "milk", "fish", "corn"]
SAME_VERB = ea.Link("verb2=verb1")
ROLES = ea.Roles(
    kinds=dict(
        subj1="person", verb1="verb", obj1="thing", subj2="person", verb2="verb", obj2="thing"
    ),
    links={"verb": SAME_VERB},
)


@ea.world("gapping")
class Gapping(ea.World):
    """Two people each do something to a different thing, and often they do the same."""

    presets = {"play": dict(hidden_size=128, vocab_size=12, max_len=8)}

    n_things: int = ea.flag(4, "things to like or buy", within=(2, len(THINGS)))
    same_verb_rate: float = ea.flag(0.5, "share of rounds that repeat the verb", (0.05, 0.95))
    data_seed: int = ea.flag(0, "seed of the splits", within=(0, 1000))

    def dataset(self) -> ea.Dataset:
        sentences = [
            (one, verb1, this, other, verb2, that)
            for one, other in itertools.permutations(PEOPLE, 2)
            for verb1, verb2 in itertools.product(VERBS, repeat=2)
            for this, that in itertools.permutations(THINGS[: self.n_things], 2)
        ]
        dataset = self.split(ROLES, sentences, self.data_seed)
        repeats = ROLES.holds(SAME_VERB, dataset.meanings[dataset.rows("train")])
        rate = self.same_verb_rate
        frequencies = np.where(repeats, rate / repeats.sum(), (1 - rate) / (~repeats).sum())
        return replace(dataset, frequencies=frequencies)
