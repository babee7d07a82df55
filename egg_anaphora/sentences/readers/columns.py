"""The roles and links of a table, from its columns' names and words."""

import itertools
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...files.limits import check_limit
from ...roles import PAPER, Link, Roles

# A name and a clause number. pandas and Excel give such names to columns that have none.
_ROLE = re.compile(r"(?!unnamed|column)([^\W\d]+)([1-9][0-9]?)|conj")
_GRAMMATICAL = re.compile(r"(?:subj(?:ect)?|[di]?obj(?:ect)?|verb|conj)[0-9]*")
_RECORD = re.compile(r"(?:rating|score|rt|response|answer|comment|note|trial)s?[0-9]+")


def is_role(name: str) -> bool:
    return bool(_ROLE.fullmatch(name))


def check_roles(columns: Mapping[str, Iterable[str]], path: Path, has_signals: bool) -> None:
    """Where the user listed no roles, refuse a column that may only look like one, as L1 does.

    A world's table has no flag to list them with, so there only records and numbers are refused.
    """
    doubtful = [name for name in columns if not _GRAMMATICAL.fullmatch(name)]
    advice = "list the true roles with --roles"
    if not has_signals:
        worded = [name for name in columns if any(map(str.isalpha, "".join(columns[name])))]
        doubtful = [n for n in doubtful if _RECORD.fullmatch(n) or (worded and n not in worded)]
        advice = "if not, remove those columns or take the numbers off their names"
    if doubtful:
        names = " and ".join(doubtful)
        raise InputError(f"{path}: can't tell whether {names} are part of the meaning; {advice}")


def are_alike(one: str, other: str) -> bool:
    """Whether two roles' names say that they take one kind of word."""
    stems = {role.rstrip("0123456789") for role in (one, other)}
    return len(stems) == 1 or all("subj" in stem or "obj" in stem for stem in stems)


def in_order(names: list[str]) -> list[str]:
    """Roles by clause, and within one as given. The paper's have its order, and always conj."""
    check_limit("roles", len(names))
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
        overlap = len(one & other) / min(len(one), len(other))
        if (overlap > 0 and are_alike(*pair)) or (overlap >= 0.5 and not are_numbers):
            kept, merged = sorted((kinds[role] for role in pair), key=list(columns).index)
            kinds = {role: kept if kind == merged else kind for role, kind in kinds.items()}
    links = [
        Link(f"{later}={earlier}")
        for earlier, later in pairs
        if (kinds[earlier] == kinds[later] and (columns[earlier] == columns[later]).any())
        or f"{later}={earlier}" in PAPER.links.values()
    ]
    links.sort(key=lambda link: list(columns).index(link.anaphor))
    return Roles(kinds, {str(link): link for link in links})


def with_context(roles: Roles, n_clauses: int) -> Roles:
    """The same roles, with the first clauses known to the listener and no anaphor in them."""
    places = [_clause(role) for role in roles.names]
    clauses = sorted(set(places) - {_clause("conj")})
    if not 0 <= n_clauses < len(clauses):
        raise InputError(
            f"--context {n_clauses} must leave a clause to be told; use 0 to {len(clauses) - 1}"
        )
    n_known = sum(clause <= max(clauses[:n_clauses], default=-1) for clause in places)
    links = {name: link for name, link in roles.links.items() if roles.columns(link)[0] >= n_known}
    return replace(roles, links=links, n_known=n_known)


def _clause(role: str) -> float:
    """The conjunction stands after the first clause, and a role without a number in it."""
    return 1.5 if role == "conj" else float(re.sub(r"^.*\D", "", role) or 1)
