"""A run's default folder, which is named after its settings."""

import hashlib
import json
from pathlib import Path

from ..files import user_path
from .settings import Settings

LONGEST_NAME = 100


def run_name(settings: Settings) -> str:
    """Such as play-length_cost=0.15-seed0: the flags that are not at their defaults.

    A digest stands for them if they are too long, or hold a path or other free text.
    """
    values, flags = settings.values(), settings.flags()
    titles: list[str] = [name for name in ("recipe", "world") if name in settings.chosen]
    titles.append(settings.title_flag)

    def is_plain(name: str) -> bool:
        is_word = flags[name].choices or flags[name].metavar.startswith("NAME")
        return not isinstance(values[name], str) or bool(is_word and values[name].isidentifier())

    def words(names: list[str]) -> list[str]:
        return [name if values[name] is True else f"{name}={values[name]}" for name in names]

    shown = [*dict.fromkeys([*titles, *_chosen(settings)])]
    name = "-".join([settings.game, *words(shown)])
    if len(name) > LONGEST_NAME or not all(map(is_plain, shown)):
        name = "-".join([settings.game, *words([*filter(is_plain, titles)]), _digest(settings)])
    return f"{name}-seed{settings.random_seed}"


def default_folder(settings: Settings, has_parent: bool = False) -> Path:
    """A parent's length cost is in its child's name, which must be found even without it."""
    root = user_path(settings.checkpoint_dir or "runs")
    folder = root / run_name(settings)
    if has_parent and not folder.exists():
        ending = f"-{_digest(settings)}-seed{settings.random_seed}"
        return min(root.glob(f"{settings.game}*{ending}"), default=folder)
    return folder


def _chosen(settings: Settings) -> list[str]:
    return [name for name in settings.chosen if name != "random_seed"]


def _digest(settings: Settings) -> str:
    chosen = {name: settings.values()[name] for name in _chosen(settings)}
    return hashlib.sha256(json.dumps(chosen, sort_keys=True).encode()).hexdigest()[:10]
