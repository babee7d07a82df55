"""Checkpoints: plain tensors and numbers, written atomically and checked when read."""

import io
import zipfile
from pathlib import Path
from typing import Any

import torch

from ..errors import InputError
from ..files import write_atomically
from .migrations import FORMAT_VERSION, check_version, complete_checkpoint


def write_checkpoint(paths: list[Path], state: dict[str, Any]) -> None:
    buffer = io.BytesIO()
    torch.save({"format_version": FORMAT_VERSION, **state}, buffer)
    for path in paths:
        write_atomically(path, buffer.getvalue())


def read_checkpoint(path: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """The saved state, which must be whole and from a run that had these settings."""
    if not path.is_file():
        raise InputError(f"there is no checkpoint at {path}")
    try:
        with zipfile.ZipFile(path) as archive:  # torch.load itself ignores the checksums
            if archive.testzip():
                raise ValueError("a checksum is wrong")
        state = torch.load(path, map_location="cpu", weights_only=True)
        if state["format_version"] <= FORMAT_VERSION:
            state = complete_checkpoint(state)
    except Exception as error:  # a damaged archive or pickle can raise nearly anything
        raise InputError(
            f"{path} is damaged, or is no checkpoint of egg_anaphora ({type(error).__name__}). "
            "Nothing was changed; restore it, or move it away to train from the start"
        ) from error
    check_version(state, path)
    for name, value in settings.items():
        saved = state["settings"].get(name)
        if saved != value and "auto" not in (saved, value):
            raise InputError(
                f"{path} was trained with --{name} {saved}, not {value}; use the same setting, "
                "or another checkpoint"
            )
    return state


def load_weights(game: torch.nn.Module, saved: dict[str, Any]) -> None:
    """`advantages.spread` exists only if samples > 1, so accept a checkpoint with or without it."""
    spread = "advantages.spread"
    own = {key: saved.get(key, value) for key, value in game.state_dict().items() if key == spread}
    try:
        game.load_state_dict({key: value for key, value in saved.items() if key != spread} | own)
    except RuntimeError as error:
        raise InputError(
            "the saved weights don't fit these agents, as when a plugin or --max_len has changed; "
            f"restore that ({' '.join(str(error).split())[:300]})"
        ) from error
