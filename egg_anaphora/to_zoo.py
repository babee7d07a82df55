"""python -m egg_anaphora.to_zoo EGG_CHECKOUT: write the game into egg/zoo/anaphora/."""

import ast
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

import jinja2

from .config.flags import Parser
from .errors import InputError, command
from .files import write_atomically
from .sweeping.grids import shipped_grids
from .version import __version__

PACKAGE = Path(__file__).parent
COMMANDS = {"train.py": "play.py", "learn.py": "learn.py"}  # upstream's name: ours
EGG_BRINGS = {"numpy", "rich", "scipy", "torch"}


def imports_of(path: Path) -> Iterator[Path | str]:
    """What a module imports, anywhere in it: files of this package, and names of others."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield str(node.module).split(".")[0]
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for stem in (base, *(base / alias.name for alias in node.names)):
                files = stem / "__init__.py", stem.parent / f"{stem.name}.py"
                yield from (f for f in files if f.is_file() and f != PACKAGE / "__init__.py")


def _game_files() -> dict[str, str]:
    """The text of each file, by path: all that the commands import, less the engines."""
    files, libraries = {}, set()
    waiting = [(name, PACKAGE / source) for name, source in COMMANDS.items()]
    while waiting:
        name, path = waiting.pop()
        if name in files or name.startswith("engine/"):
            continue
        text = path.read_text(encoding="utf-8")
        for theirs, ours in COMMANDS.items():
            text = text.replace(f"egg_anaphora.{ours[:-3]}", f"egg.zoo.anaphora.{theirs[:-3]}")
        files[name] = text
        for found in imports_of(path):
            if isinstance(found, Path):
                waiting.append((found.relative_to(PACKAGE).as_posix(), found))
            else:
                libraries.add(found)

    needed = sorted(libraries - EGG_BRINGS - sys.stdlib_module_names)
    files["requirements.txt"] = "".join(f"{name.replace('_', '-')}\n" for name in needed)
    files.setdefault("measures/__init__.py", (PACKAGE / "measures/__init__.py").read_text())
    for template in (PACKAGE / "zoo_templates").glob("*.jinja"):
        page = jinja2.Template(template.read_text(encoding="utf-8"), keep_trailing_newline=True)
        files[template.stem] = page.render(version=__version__)
    for name, grid in shipped_grids().items():
        files[f"sweeps/{name}.json"] = grid.read_text(encoding="utf-8")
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
    return header + "\n\n"


@command
def main(params: list[str]) -> None:
    parser = Parser(
        prog=f"python -m {__package__}.to_zoo",
        description="Write the game into your checkout of EGG, as egg/zoo/anaphora/.",
    )
    parser.add_argument("checkout", type=Path, help="the folder that holds egg/core and egg/zoo")
    parser.add_argument("--overwrite", action="store_true", help="replace files that differ")
    options = parser.parse_args(params)
    checkout = options.checkout.expanduser()
    header, target = _licence_header(checkout), checkout / "egg" / "zoo" / "anaphora"

    files = {
        target / name: (header * name.endswith(".py") + text).encode()
        for name, text in sorted(_game_files().items())
    }
    for path in files:
        if path.is_dir() or any(parent.is_file() for parent in path.parents):
            raise InputError(f"a file or folder is in the way of {path}; move it")
    differing = [str(p) for p, text in files.items() if p.exists() and p.read_bytes() != text]
    if differing and not options.overwrite:
        more = f" and {len(differing) - 1} more" * (len(differing) > 1)
        raise InputError(f"{differing[0]}{more} would be replaced; add --overwrite to allow that")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text)
    print(f"Wrote {len(files)} files to {target}. Its README.md says how to run them.")


if __name__ == "__main__":
    main(sys.argv[1:])
