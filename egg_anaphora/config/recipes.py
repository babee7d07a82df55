"""What each recipe changes. `fast` changes nothing: its values are the flags' own defaults."""

from typing import Any

RECIPES: dict[str, dict[str, Any]] = {
    "fast": {},
    "paper": {
        "n_epochs": 3000,
        "rounds_per_epoch": 0,
        "passes_per_epoch": 20,
        "batch_size": 5000,
        "lr": 1e-3,
        "lr_decay": 0.0,
        "weight_decay": 0.0,
        "samples_per_meaning": 1,
        "sender_entropy_coeff": 0.5,
        "entropy_growth": 1.0,
        "cost_start_accuracy": 0.0,
        "cost_deadline": 0.0,
        "cost_ramp": 0.0,
        "input_init_std": 0.0,
        "output_init_gain": 0.0,
        "eos_init_penalty": 0.0,
        "update_gate_bias": 0.0,
        "symbol_init_gain": 1.0,
    },
}
