"""Writing a report over the last one, and over nothing else."""

import os
from collections.abc import Mapping
from pathlib import Path

from ...errors import InputError
from ...files import write_atomically

PAGE = "report.html"
FILES = "report"  # the folder beside it
_LIST = ".files"  # names what the last report wrote there
_SIGNATURE = b"<footer>\nWritten by egg_anaphora "  # in the page of every release


def check_folder(folder: Path) -> None:
    """Refuse a folder that can't take a report, before any work is done."""
    for path in (folder / FILES, folder, *folder.parents):
        if path.is_file():
            raise InputError(f"{path} is a file, not a folder; move it, or give another --out_dir")
    page = folder / PAGE
    if os.path.lexists(page) and not (page.is_file() and _SIGNATURE in page.read_bytes()):
        raise _not_ours(page)


def write_report(page: str, files: Mapping[str, str | bytes], folder: Path) -> None:
    beside = folder / FILES
    listing = beside / _LIST
    ours = listing.read_text("utf-8", errors="replace").splitlines() if listing.exists() else []
    for name in files:
        if name not in ours and os.path.lexists(beside / name):
            raise _not_ours(beside / name)
    beside.mkdir(parents=True, exist_ok=True)
    for path in [path for path in beside.iterdir() if path.name in ours and path.name not in files]:
        path.unlink()
    write_atomically(listing, "\n".join(files))  # first, so that a kill leaves no file unlisted
    for name, content in files.items():
        write_atomically(beside / name, content)
    write_atomically(folder / PAGE, page)


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} is there already, and report did not write it; move it, or give another --out_dir"
    )
