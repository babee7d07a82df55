"""Defaults that follow from other settings. The flags' own defaults are those of `fast`.

Later presets override earlier ones. One that sets `receiver_lr` sets its ratio to `lr`.
"""

from ..flags import Preset, Values
from .world import World

# Adam and the initial recurrent weights as PyTorch has them.
_UNTUNED = dict(adam_beta1=0.9, adam_beta2=0.999, outer_lr_factor=1.0, recurrent_init_gain=1.0)
# The flags' own defaults are tuned to the paper's networks and channel. Others go more slowly.
_OTHER_NETWORKS = dict(
    _UNTUNED,
    n_epochs=32,
    lr=0.0025,
    lr_decay=0.45,
    weight_decay=0.05,
    receiver_decay_factor=5.0,
    sender_entropy_coeff=0.7,
    entropy_growth=2.0,
    cost_ramp=0.1,
    eos_init_penalty=3.0,
)
_ATTENDING = dict(sender_agent="attending", receiver_agent="attending", embed_dim=16)
_LSTM = dict(sender_entropy_coeff=0.5, output_init_gain=3.0, update_gate_bias=2.0)
_RNN = dict(lr=4e-4, receiver_lr=4e-4, sender_entropy_coeff=0.4, symbol_init_gain=2.0)
_GUMBEL = dict(samples_per_meaning=1, n_epochs=36, rounds_per_epoch=6400, batch_size=64, lr=0.0015)
_GENTLE = dict(  # for agents that have a language already, and could lose it
    _UNTUNED,
    n_epochs=10,
    lr=5e-4,
    lr_decay=0.45,
    weight_decay=0.0,
    sender_entropy_coeff=0.3,
    entropy_growth=1.0,
)
_SPEAKER = dict(  # a sender learns too slowly on the paper's schedule for receivers
    n_epochs=20, batch_size=128, lr=0.005, lr_decay=0.5, outer_lr_factor=4.0, adam_beta2=0.95
)
_PAPER = dict(
    _UNTUNED,
    precision="float32",
    n_epochs=3000,
    rounds_per_epoch=0,
    passes_per_epoch=20,
    batch_size=5000,
    lr=1e-3,
    receiver_lr=1e-3,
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


def _has_other_networks(values: Values) -> bool:
    papers: dict[str, object]
    papers = dict(sender_agent="generic", sender_cell="gru", mode="rf", shared_embeddings=False)
    papers |= dict(receiver_agent="generic", receiver_cell="gru", channel_noise=0, context=0)
    return any(values.get(name, value) != value for name, value in papers.items())


def _has_rnn(values: Values) -> bool:
    return "rnn" in (values["sender_cell"], values["receiver_cell"])


def presets_of(game: str, *worlds: type[World]) -> list[Preset]:
    """In the order in which they apply."""
    attending = Preset("with a context", lambda values: values.get("context"), _ATTENDING)
    own = [Preset(world.name, lambda _: True, world.presets.get(game, {})) for world in worlds]
    conditional = [one for world in worlds for one in world.conditional_presets.get(game, [])]
    if game == "learn":
        speaker = Preset("with --speaker", lambda values: values["speaker"], _SPEAKER)
        return [attending, *own, *conditional, speaker]
    return [
        attending,
        Preset("other networks", _has_other_networks, _OTHER_NETWORKS),
        *own,
        Preset("lstm", lambda values: values["sender_cell"] == "lstm", _LSTM),
        Preset("rnn", _has_rnn, _RNN),
        Preset("gs", lambda values: values["mode"] == "gs", _GUMBEL),
        *conditional,
        Preset("with --start_from", lambda values: values["start_from"], _GENTLE),
        Preset("recipe paper", lambda values: values["recipe"] == "paper", _PAPER),
    ]
