"""The roles and redundancy groups that are shown, as each world has them."""

from ..roles import Roles


def content_roles(roles: Roles) -> list[str]:
    return [role for role in roles.told if roles.kinds[role] != "conj"]


def repeats(roles: Roles) -> dict[str, str]:
    """The group in which each link alone holds, with the role that is repeated there."""
    return {f"redundant_{name}": link.anaphor for name, link in roles.links.items()}


def degrees(roles: Roles) -> list[str]:
    """The degrees of redundancy. Where only one role can repeat, there is no partial one."""
    if len(set(repeats(roles).values())) > 1:
        return ["partially_redundant", "fully_redundant"]
    return ["fully_redundant"] if roles.links else []


def disjoint_groups(roles: Roles) -> list[str]:
    return ["non_redundant", *repeats(roles), *degrees(roles)[1:]]


def group_name(group: str, roles: Roles) -> str:
    """Where only one role can repeat, result.json's fully_redundant is any sentence that does."""
    return "With a repeat" if [group] == degrees(roles) else display_name(group)


def display_name(name: str) -> str:
    """Of a group or a link. One such as subj2=obj1 stays as it is typed."""
    words = name.replace("non_", "non-").replace("_", " ")
    return words if "=" in words.partition(" ")[0] else words[:1].upper() + words[1:]
