"""Defaults that follow from a flag's value. The flags' own defaults are those of `fast`.

Later presets override earlier ones, and a flag that is given overrides them all.
"""

from typing import Any

Presets = dict[tuple[str, Any], dict[str, Any]]

FAST_EPOCHS = 22
FAST_EPOCHS_WITH_COST = 32  # a language that is cut short has to be learned again

PLAY: Presets = {
    ("mode", "gs"): dict(samples_per_meaning=1),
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
LEARN: Presets = {}
