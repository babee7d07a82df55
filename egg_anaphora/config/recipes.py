"""Defaults that follow from a flag's value. The flags' own defaults are those of `fast`.

Later presets override earlier ones, and a flag that is given overrides them all.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Preset(NamedTuple):
    name: str  # in the help
    when: dict[str, Any]  # it applies if any of these flags has one of its values here
    values: dict[str, Any]

    def applies(self, flags: Mapping[str, Any]) -> bool:
        return any(
            bool(flags[name]) if wanted is ANY else flags[name] in wanted
            for name, wanted in self.when.items()
        )


ANY = object()  # stands for any value of a flag that is unset or 0 by default

# Adam and the initial recurrent weights as PyTorch has them.
UNTUNED = dict(adam_beta1=0.9, adam_beta2=0.999, outer_lr_factor=1.0, recurrent_init_gain=1.0)
# The flags' own defaults are tuned to the paper's networks and channel. Others go more slowly.
_OTHER_NETWORKS = Preset(
    "other networks",
    dict(
        shared_embeddings=[True],
        world=["discourse"],
        sender_cell=["lstm", "rnn"],
        receiver_cell=["lstm", "rnn"],
        mode=["gs"],
        channel_noise=ANY,
    ),
    dict(
        UNTUNED,
        n_epochs=32,
        lr=0.0025,
        lr_decay=0.45,
        weight_decay=0.05,
        receiver_decay_factor=5.0,
        sender_entropy_coeff=0.7,
        entropy_growth=2.0,
        cost_ramp=0.1,
        eos_init_penalty=3.0,
    ),
)
_DISCOURSE = dict(
    n_subjects=24,
    n_verbs=4,
    n_meanings=20_000,
    subject_repeat_rate=0.3,
    subject_from_object_rate=0.1,
    context=1,
    wug_words=4,
    sender_agent="attending",
    receiver_agent="attending",
    embed_dim=16,
)
_PLAYED_DISCOURSE = dict(
    _DISCOURSE,
    vocab_size=8,
    max_len=8,
    hidden_size=128,
    n_epochs=20,
    rounds_per_epoch=51_200,
    lr=0.005,
    lr_decay=0.5,
    weight_decay=0.1,
    receiver_decay_factor=2.0,
    sender_entropy_coeff=1.0,
    entropy_growth=0.3,
    cost_start_accuracy=1.0,
    cost_deadline=0.35,
    eos_init_penalty=1.0,
)
_LSTM = dict(sender_entropy_coeff=0.5, output_init_gain=3.0, update_gate_bias=2.0)
_RNN = dict(lr=4e-4, receiver_lr=4e-4, sender_entropy_coeff=0.4, symbol_init_gain=2.0)
_GUMBEL = dict(samples_per_meaning=1, n_epochs=36, rounds_per_epoch=6400, batch_size=64, lr=0.0015)
_GENTLE = dict(  # for agents that have a language to lose
    UNTUNED,
    n_epochs=10,
    lr=5e-4,
    lr_decay=0.45,
    weight_decay=0.0,
    sender_entropy_coeff=0.3,
    entropy_growth=1.0,
)
_SPEAKER = dict(  # who learns too slowly on the paper's schedule for listeners
    n_epochs=20, batch_size=128, lr=0.005, lr_decay=0.5, outer_lr_factor=4.0, adam_beta2=0.95
)
_PAPER = dict(
    UNTUNED,
    precision="float32",
    n_epochs=3000,
    rounds_per_epoch=0,
    passes_per_epoch=20,
    batch_size=5000,
    lr=1e-3,
    lr_decay=0.0,
    weight_decay=0.0,
    samples_per_meaning=1,
    sender_entropy_coeff=0.5,
    entropy_growth=1.0,
    cost_start_accuracy=0.0,
    cost_deadline=0.0,
    cost_ramp=0.0,
    input_init_std=0.0,
    output_init_gain=0.0,
    eos_init_penalty=0.0,
    update_gate_bias=0.0,
    symbol_init_gain=1.0,
)

PLAY = [
    _OTHER_NETWORKS,
    Preset("discourse", dict(world=["discourse"]), _PLAYED_DISCOURSE),
    Preset("lstm", dict(sender_cell=["lstm"]), _LSTM),
    Preset("rnn", dict(sender_cell=["rnn"], receiver_cell=["rnn"]), _RNN),
    Preset("gs", dict(mode=["gs"]), _GUMBEL),
    Preset("with a run", dict(start_from=ANY), _GENTLE),
    Preset("paper", dict(recipe=["paper"]), _PAPER),
]
LEARN = [
    Preset("discourse", dict(world=["discourse"]), _DISCOURSE),
    Preset("with a speaker", dict(speaker=[True]), _SPEAKER),
]
