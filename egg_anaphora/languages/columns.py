"""The roles and links of a table, from its columns' names and words."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..world.roles import PAPER, Roles

# A name and a clause number. pandas and Excel give such names to columns that have none.
_ROLE = re.compile(r"(?!unnamed|column)([^\W\d]+)([1-9][0-9]?)|conj")


def is_role(name: str) -> bool:
    return bool(_ROLE.fullmatch(name))


def in_order(names: list[str]) -> list[str]:
    """Roles by clause, and within one as given. The paper's have its order, and always conj."""
    if {*names, "conj"} == {*PAPER.names}:
        return PAPER.names
    return sorted(dict.fromkeys(names), key=_clause)


def infer_roles(columns: Mapping[str, np.ndarray], are_numbers: bool) -> Roles:
    """From each role's word numbers (N,). A link joins two roles of a kind that share a row's word.

    Words that are mere numbers show no kind, so then only the roles' names can tell.
    """
    if list(columns) == PAPER.names:
        return PAPER
    words = {role: set(column.tolist()) for role, column in columns.items()}
    kinds = {role: role for role in columns}  # a kind is named after its first role
    pairs = list(itertools.combinations(columns, 2))
    for pair in pairs:
        one, other = (words[role] for role in pair)
        names = {role.rstrip("0123456789") for role in pair}
        are_alike = len(names) == 1 or all("subj" in name or "obj" in name for name in names)
        overlap = len(one & other) / min(len(one), len(other))
        if overlap > 0 if are_alike else overlap >= 0.5 and not are_numbers:
            kept, merged = sorted((kinds[role] for role in pair), key=list(columns).index)
            kinds = {role: kept if kind == merged else kind for role, kind in kinds.items()}
    links = [
        f"{later}={earlier}"
        for earlier, later in pairs
        if (kinds[earlier] == kinds[later] and (columns[earlier] == columns[later]).any())
        or f"{later}={earlier}" in PAPER.links.values()
    ]
    links.sort(key=lambda link: list(columns).index(link.partition("=")[0]))
    return Roles(kinds, {link: link for link in links})


def with_context(roles: Roles, n_clauses: int) -> Roles:
    """The same roles, with the first clauses known to the listener and no anaphor in them."""
    clauses = sorted({_clause(role) for role in roles.names if role != "conj"})
    if not 0 <= n_clauses < len(clauses):
        raise InputError(
            f"--context {n_clauses} must leave a clause to be told; use 0 to {len(clauses) - 1}"
        )
    n_known = sum(_clause(role) <= clauses[n_clauses - 1] for role in roles.names if n_clauses)
    links = {name: link for name, link in roles.links.items() if roles.columns(link)[0] >= n_known}
    return replace(roles, links=links, n_known=n_known)


def _clause(role: str) -> float:
    """The conjunction stands after the first clause."""
    return float(re.sub(r"\D", "", role) or 1.5)
