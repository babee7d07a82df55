"""The roles, links and redundancy groups that a report shows, as each run's world has them."""

from collections.abc import Callable, Iterable

from ..world.roles import Roles
from .conditions import Condition


def across(conditions: Iterable[Condition], of: Callable[[Roles], Iterable[str]]) -> list[str]:
    """What any of the conditions' worlds has, in order."""
    return list(dict.fromkeys(name for condition in conditions for name in of(condition.roles)))


def content_roles(roles: Roles) -> list[str]:
    return [role for role in roles.told if roles.kinds[role] != "conj"]


def repeats(roles: Roles) -> dict[str, str]:
    """The group in which each link alone holds, with the role that is repeated there."""
    return {f"redundant_{name}": link.anaphor for name, link in roles.links.items()}


def degrees(roles: Roles) -> list[str]:
    """The degrees of redundancy. Where only one role can repeat, there is no partial one."""
    n_roles = len(set(repeats(roles).values()))
    return ["partially_redundant"] * (n_roles > 1) + ["fully_redundant"] * (n_roles > 0)


def disjoint_groups(roles: Roles) -> list[str]:
    return ["non_redundant", *repeats(roles), *degrees(roles)[1:]]


def display_name(name: str) -> str:
    """Of a group or a link. One such as subj2=obj1 stays as it is typed."""
    words = name.replace("non_", "non-").replace("_", " ")
    return words if "=" in words.split()[0] else words[0].upper() + words[1:]
