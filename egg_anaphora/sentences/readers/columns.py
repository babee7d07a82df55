"""The roles and links of a table, from its columns' names and words."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...files import NO_VALUE
from ...files.limits import check_limit
from ...roles import PAPER, Link, Roles

# A name and a clause number. pandas and Excel give such names to columns that have none.
_ROLE = re.compile(r"(?!unnamed|column)([^\W\d]+)([1-9][0-9]?)|conj")
_GRAMMATICAL = re.compile("subj|obj|verb|conj")
_RECORD = re.compile(  # what an experiment records about a trial
    r"(?:rat(?:ing|er)|score|rt|resp(?:onse)?|answer|q(?:uestion)?|comment|note|coder|trial|"
    r"judge?(?:ment)?|confidence|correct|distr(?:actor)?|foil|option|choice)s?[0-9]+"
)
_NUMBER = re.compile(r"[-+]?[0-9][0-9.,]*%?")


def is_role(name: str) -> bool:
    return bool(_ROLE.fullmatch(name))


def doubtful_roles(columns: Mapping[str, list[str]]) -> list[str]:
    """Columns named like roles that seem to be none: records, or numbers beside true roles."""
    numeric = {
        name
        for name, words in columns.items()
        if not _GRAMMATICAL.search(name)
        and (filled := set(words) - NO_VALUE - {""})
        and all(map(_NUMBER.fullmatch, filled))
    }
    if len(numeric) == len(columns):
        numeric = set()
    return [name for name in columns if name in numeric or _RECORD.fullmatch(name)]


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
