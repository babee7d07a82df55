"""A run's own copy of what it started from, which outlives the user's file or the parent run."""

import dataclasses
import hashlib
import io
import json
import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...files import write_atomically
from ...language import Language
from ...roles import Roles


def _arrays(language: Language) -> dict[str, np.ndarray]:
    names: dict[str, object] = dict(
        roles=dataclasses.asdict(language.roles), words=list(language.words)
    )
    names["symbols"] = language.symbols and list(language.symbols)
    names["notes"] = language.notes
    if language.annotations:
        names["annotations"] = language.annotations
    return dict(
        names=np.array(json.dumps(names)),
        meanings=language.meanings,
        signals=language.signals,
        splits=np.asarray(language.splits),
    )


def are_same(one: Language, other: Language) -> bool:
    """Whether they hold the same, whatever was noted in reading them and however wide they are."""

    def content(language: Language) -> Iterable[np.ndarray]:
        signals = language.signals[:, language.signals.any(axis=0)]
        return _arrays(dataclasses.replace(language, signals=signals, notes=())).values()

    return all(map(np.array_equal, content(one), content(other)))


def weights_digest(checkpoint: Path) -> str:
    """Of a checkpoint's tensors, which torch.save keeps apart from the rest. It needs no torch."""
    try:
        with zipfile.ZipFile(checkpoint) as archive:
            tensors = [archive.read(name) for name in archive.namelist() if "/data/" in name]
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{checkpoint} is missing or damaged; restore it") from error
    return hashlib.sha256(b"".join(tensors)).hexdigest()


def write_source(path: Path, language: Language) -> None:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **_arrays(language))  # type: ignore[arg-type]
    write_atomically(path, buffer.getvalue())


def read_source(path: Path) -> Language:
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
        names = json.loads(str(arrays.pop("names")))
        return Language(**arrays, **names | {"roles": Roles(**names["roles"])})
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is missing or damaged; restore it, or start a new run") from error
