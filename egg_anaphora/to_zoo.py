"""Write the game into your checkout of EGG, as egg/zoo/anaphora/."""

import itertools
import re
import sys
from pathlib import Path

import jinja2

from .errors import InputError, command
from .files import user_path, write_atomically
from .runs.parsing import Parser
from .runs.resolving import resolve
from .version import __version__

PACKAGE = Path(__file__).parent
GAME = ["archs", "data", "games", "losses", "game_callbacks", "length_penalty"]
GAME += ["dataset", "roles", "sentences/worlds/coordination"]
GAME += ["sentences/measures/equations", "sentences/measures/ngrams"]
NOTICE = "# Copyright (c) 2026 The egg_anaphora authors; see LICENSE in egg/zoo/anaphora.\n"


def _for_egg(source: str) -> str:
    """A module on EGG itself, with imports in isort's order, and no error class of ours."""
    source = re.sub(r"from \.+errors import InputError\n(\n(?!\n))?", "", source)
    source = source.replace("InputError", "ValueError")
    if (engine := "from .engine import core\n") in source:
        source = source.replace("from .", "from egg import core\n\nfrom .", 1).replace(engine, "")
    return source.replace("\n\n\n\n", "\n\n\n")


def _game_files() -> dict[str, str]:
    """The text of each file, by path. The recipes' values and the help come from the settings."""
    names = [f"{module}.py" for module in GAME]
    files = {name: _for_egg((PACKAGE / name).read_text(encoding="utf-8")) for name in names}
    fast, paper = (resolve("play", {"recipe": name}).values() for name in ("fast", "paper"))
    values = dict(fast=fast, paper=paper, flags=resolve("play", {}).flags(), version=__version__)
    for template in (PACKAGE / "zoo_templates").glob("*.jinja"):
        text = template.read_text(encoding="utf-8")
        page = jinja2.Template(text, keep_trailing_newline=True, trim_blocks=True)
        files[template.stem] = page.render(values)
    return files


def _licence_header(checkout: Path) -> str:
    """The comment with which the checkout's own modules begin."""
    source = checkout / "egg" / "core" / "__init__.py"
    if not source.is_file() or not (checkout / "egg" / "zoo").is_dir():
        raise InputError(
            f"{checkout} is not a checkout of EGG; give the folder that holds egg/core and egg/zoo"
        )
    lines = source.read_text(encoding="utf-8").splitlines()
    header = "\n".join(itertools.takewhile(lambda line: line[:1] in "#", lines)).strip()
    if not header:
        raise InputError(f"{source} has no licence header to copy; restore that file")
    return f"{header}\n{NOTICE}"


@command
def main(params: list[str]) -> None:
    parser = Parser("to_zoo", __doc__)
    parser.add_argument("checkout", type=Path, help="the folder that holds egg/core and egg/zoo")
    parser.add_argument("--overwrite", action="store_true", help="replace files that differ")
    options = parser.parse_args(params)
    checkout = user_path(options.checkout)
    header, target = _licence_header(checkout), checkout / "egg" / "zoo" / "anaphora"

    files = {
        target / name: (header + text if name.endswith(".py") else text).encode()
        for name, text in sorted(_game_files().items())
    }
    for path in files:
        if path.is_dir() or any(parent.is_file() for parent in path.parents):
            raise InputError(f"a file or folder is in the way of {path}; move it")
    differing = [str(p) for p, text in files.items() if p.exists() and p.read_bytes() != text]
    if differing and not options.overwrite:
        more = f" and {len(differing) - 1} more" if len(differing) > 1 else ""
        raise InputError(f"{differing[0]}{more} would be replaced; add --overwrite to allow that")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text)
    print(f"Wrote {len(files)} files to {target}. Its README.md says how to run them.")


if __name__ == "__main__":
    main(sys.argv[1:])
