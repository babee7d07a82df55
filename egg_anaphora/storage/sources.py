"""A run's own copy of the table that it was made from, which outlives the user's file."""

import dataclasses
import io
import json
import zipfile
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..files import write_atomically
from ..world.language import Language
from ..world.roles import Roles


def _arrays(language: Language) -> dict[str, np.ndarray]:
    names: dict[str, object] = dict(
        roles=dataclasses.asdict(language.roles), words=list(language.words)
    )
    names["symbols"] = language.symbols and list(language.symbols)
    names["notes"] = language.notes
    return dict(
        names=np.array(json.dumps(names)),
        meanings=language.meanings,
        signals=language.signals,
        splits=np.asarray(language.splits),
    )


def are_same(one: Language, other: Language) -> bool:
    return all(map(np.array_equal, _arrays(one).values(), _arrays(other).values()))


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
