"""A run's own copies of its dataset and of what it started from, as NumPy archives."""

import dataclasses
import hashlib
import io
import json
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..errors import InputError
from ..files import write_atomically
from ..language import Language
from ..roles import Roles

Parts = dict[str, Any]  # arrays, and values that JSON can hold
Whole = TypeVar("Whole")


def write_archive(path: Path, parts: Parts) -> None:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **_as_arrays(parts))
    write_atomically(path, buffer.getvalue())


def read_archive(path: Path, unpack: Callable[[Parts], Whole]) -> Whole:
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
        return unpack(json.loads(str(arrays.pop("names"))) | arrays)
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is missing or damaged; restore it, or start a new run") from error


def write_source(path: Path, language: Language) -> None:
    write_archive(path, _parts_of(language))


def read_source(path: Path) -> Language:
    return read_archive(path, lambda parts: Language(roles=Roles(**parts.pop("roles")), **parts))


def are_same(one: Language, other: Language) -> bool:
    """Whether they hold the same for agents, however wide they are."""
    ignored: Parts = dict(notes=(), transcripts=())

    def content(language: Language) -> Any:
        signals = language.signals[:, language.signals.any(axis=0)]
        return _as_arrays(_parts_of(language) | ignored | dict(signals=signals)).values()

    return all(map(np.array_equal, content(one), content(other)))


def weights_digest(checkpoint: Path) -> str:
    """Of a checkpoint's tensors, which torch.save keeps apart from the rest. It needs no torch."""
    try:
        with zipfile.ZipFile(checkpoint) as archive:
            tensors = [archive.read(name) for name in archive.namelist() if "/data/" in name]
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{checkpoint} is missing or damaged; restore it") from error
    return hashlib.sha256(b"".join(tensors)).hexdigest()


def _parts_of(language: Language) -> Parts:
    names = "meanings signals splits words symbols notes annotations transcripts"
    parts = {name: getattr(language, name) for name in names.split()}
    return parts | {"roles": dataclasses.asdict(language.roles)}


def _as_arrays(parts: Parts) -> Parts:
    """Nothing is pickled: an array of objects becomes one of text, and the rest one JSON text."""
    arrays = {name: part for name, part in parts.items() if isinstance(part, np.ndarray)}
    names = json.dumps({name: part for name, part in parts.items() if name not in arrays})
    plain = {name: x.astype(str) if x.dtype == object else x for name, x in arrays.items()}
    return plain | {"names": np.array(names)}
