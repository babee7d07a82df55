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
    },
}
