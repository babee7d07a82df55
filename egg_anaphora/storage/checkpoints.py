"""Checkpoints: plain tensors and numbers, written atomically and checked when read."""

import io
import zipfile
from pathlib import Path
from typing import Any

import torch

from ..errors import InputError
from ..files import write_atomically
from .folder import FORMAT_VERSION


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
        version, _ = state["format_version"], state["settings"]
    except Exception as error:  # a damaged archive or pickle can raise nearly anything
        raise InputError(
            f"{path} is damaged, or is no checkpoint of egg_anaphora ({type(error).__name__}). "
            "Nothing was changed; restore it, or move it away to train from the start"
        ) from error
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format_version {version}; upgrade egg_anaphora to read it")
    for name, value in settings.items():
        if (saved := state["settings"].get(name)) != value:
            raise InputError(
                f"{path} was trained with --{name} {saved}, not {value}; use the same setting, "
                "or another checkpoint"
            )
    return state
