"""A Language from an EGG Interaction, in memory or as InteractionSaver stored it."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...files.reading import Reading
from ...language import Language
from ...roles import Roles, cut_at_eos
from ..measures.ngrams import lengths
from .arrays import language_from_arrays, layouts
from .columns import with_context


class _Saved:
    """Takes the fields of a pickled Interaction, so that EGG need not be installed."""


def load_interaction(path: Path) -> object:
    """What torch.save wrote to the file, or None if it is another kind. Runs no code from it."""
    if not path.is_file():  # a pipe can be opened only once
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            if not any(name.endswith("/data.pkl") for name in archive.namelist()):
                return None
    except (OSError, zipfile.BadZipFile):
        return None
    import torch  # only such a file makes `analyse` wait for it

    try:
        with torch.serialization.safe_globals([(_Saved, "egg.core.interaction.Interaction")]):
            return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(
            f"{path} is damaged, or holds more than an Interaction of tensors, which could run "
            "code; save it again, or load it yourself and call analyse_interaction"
        ) from error


def unpack_interaction(
    interaction: object, words: Sequence[str] | None, roles: Sequence[str] | None, reading: Reading
) -> tuple[Language, np.ndarray | None]:
    """The language, and the receiver's logits (N, told roles, atoms) if the logs have them."""
    signals = _field(interaction, "message")
    is_relaxed = signals.ndim == 3  # Gumbel-Softmax: a distribution at each step
    if is_relaxed:
        signals = signals.argmax(axis=2)
    elif signals.ndim == 2 and signals.dtype.kind == "f" and np.allclose(signals.sum(axis=1), 1):
        signals = signals.argmax(axis=1)[:, None] + 1  # the same for one symbol, with no EOS
    if signals.ndim != 2 or not _are_counts(signals):
        raise InputError("the Interaction needs a message of symbols, shaped (rows, length)")
    meanings = _meanings(interaction, list(layouts(roles)))
    n_words = int(meanings.max()) + 1
    names = layouts(roles)[meanings.shape[1]]
    told = with_context(Roles(dict.fromkeys(names, ""), {}), reading.context).told

    def are_logits(shape: tuple[int, ...]) -> bool:
        atoms, rest = divmod(int(np.prod(shape)), len(told))
        return shape[:-1] in ((), (len(told),)) and rest == 0 and atoms >= max(n_words, 2)

    output = _field(interaction, "receiver_output")
    # EGG's Gumbel-Softmax game logs an output for each step. The one at the first EOS counts.
    by_step = is_relaxed or output.ndim == 4 or signals.shape[1] != len(told)
    if by_step and output.shape[:2] == signals.shape and are_logits(output.shape[2:]):
        output = output[np.arange(len(output)), np.minimum(lengths(signals), signals.shape[1] - 1)]
    logits = guesses = None
    if output.shape[:1] == (len(signals),) and are_logits(output.shape[1:]):
        logits = output.reshape(len(output), len(told), -1)
        guesses = logits.argmax(axis=2)
    if words is not None:
        if len(words) < (n_words := n_words if logits is None else logits.shape[2]):
            raise InputError(f"words names {len(words)} word numbers; give all {n_words}")
        meanings = np.array(words)[meanings]
        guesses = None if guesses is None else np.array(words)[guesses]
    signals = cut_at_eos(signals) if reading.eos is None else signals
    language = language_from_arrays(meanings, signals, guesses, None, roles, reading)
    if logits is not None and len(told) < len(language.roles.told):  # no conj, so no guess at it
        logits = np.insert(logits.astype(float), language.roles.told.index("conj"), np.nan, axis=1)
    return language, logits


def _meanings(interaction: object, widths: list[int]) -> np.ndarray:
    """Word numbers (N, roles) from the labels, or else from the sender's input."""
    for values in (_field(interaction, name) for name in ("labels", "sender_input")):
        if values.ndim < 2 or not _are_counts(values):
            continue
        values = values.reshape(len(values), -1)
        if values.shape[1] in widths:
            return values.astype(np.int64)
        for width in (width for width in widths if values.shape[1] % width == 0):
            one_hot = values.reshape(len(values), width, -1)
            if (one_hot.sum(axis=2) == 1).all():
                return one_hot.argmax(axis=2)
    raise InputError(
        f"the Interaction needs labels or a sender_input with {' or '.join(map(str, widths))} "
        "roles a row, as word numbers or one-hot; for another layout, name the roles"
    )


def _field(interaction: object, name: str) -> np.ndarray:
    """A field as an array, which has no dimensions if the field is absent."""
    value = getattr(interaction, name, None)
    if value is not None and hasattr(value, "detach"):  # NumPy has no bfloat16
        value = (value.float() if value.element_size() == 2 else value).detach().cpu()
    return np.asarray(value)


def _are_counts(values: np.ndarray) -> bool:
    numeric = values.size > 0 and values.dtype.kind in "biuf" and np.isfinite(values).all()
    return bool(numeric and ((values >= 0) & (values == values.astype(np.int64))).all())
