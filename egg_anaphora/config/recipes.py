"""Defaults that follow from a flag's value. The flags' own defaults are those of `fast`.

Later presets override earlier ones, and a flag that is given overrides them all.
"""

from typing import Any

Presets = dict[tuple[str, Any], dict[str, Any]]

ANY = "with a run"  # stands for any value of a flag that has none by default

FAST_EPOCHS = 22
FAST_EPOCHS_WITH_COST = 32  # a language that is cut short has to be learned again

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
_RNN = dict(lr=4e-4, receiver_lr=4e-4, sender_entropy_coeff=0.4, symbol_init_gain=2.0)
PLAY: Presets = {
    ("world", "discourse"): _DISCOURSE
    | dict(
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
    ),
    ("sender_cell", "lstm"): dict(
        sender_entropy_coeff=0.5, output_init_gain=3.0, update_gate_bias=2.0
    ),
    ("sender_cell", "rnn"): _RNN,
    ("receiver_cell", "rnn"): _RNN,
    ("mode", "gs"): dict(
        samples_per_meaning=1, n_epochs=36, rounds_per_epoch=6400, batch_size=64, lr=0.0015
    ),
    ("start_from", ANY): dict(  # gently, since these agents have a language to lose
        n_epochs=10, lr=5e-4, weight_decay=0.0, sender_entropy_coeff=0.3, entropy_growth=1.0
    ),
    ("recipe", "paper"): dict(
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
    ),
}
LEARN: Presets = {("world", "discourse"): _DISCOURSE}
