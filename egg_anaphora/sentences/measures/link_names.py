"""How links and groups read, wherever they are shown."""

import re
from collections.abc import Iterable

from ...roles import PAPER, Link

_ROLES = {"subj": "subject", "obj": "object"}


def group_names(groups: Iterable[str]) -> dict[str, str]:
    """How each redundancy group reads, in order."""
    links = {
        group: PAPER.links.get(name) or Link(name)
        for group in groups
        if (name := group.removeprefix("redundant_")) != group
    }
    names = {"all": "all", "non_redundant": "no repeat"}
    names |= {group: link_in_words(link) for group, link in links.items()}
    if len({link.anaphor for link in links.values()}) > 1:
        names |= dict(
            partially_redundant="some roles repeat", fully_redundant="all that can repeat"
        )
    elif len(links) > 1:
        names["fully_redundant"] = "any of these repeats"
    return names


def link_in_words(link: Link) -> str:
    """Such as "a subject that repeats the former object", for subj2=obj1."""
    later, earlier = (re.fullmatch(r"(\D+)(\d{1,3})", role) for role in link.roles)
    if not (later and earlier):
        return f"a word in {link.anaphor} that repeats {link.antecedent}"
    anaphor, antecedent = (_ROLES.get(role[1], role[1]) for role in (later, earlier))
    distance, article = int(later[2]) - int(earlier[2]), "an" if anaphor[0] in "aeiou" else "a"
    if distance == 0:
        return f"{article} {anaphor} that repeats the {antecedent} of its own clause"
    if distance != 1:
        return f"{article} {anaphor} that repeats the {antecedent} of {distance} clauses back"
    if anaphor == antecedent:
        return f"a repeated {anaphor}"
    return f"{article} {anaphor} that repeats the former {antecedent}"
