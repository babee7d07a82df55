"""CoNLL-U with coreference, as in CorefUD and GUM: mentions are brackets in `Entity`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import conllu

from ...errors import InputError
from .texts import Mention, Text

WORD_LINE = re.compile(r"[0-9]+(?:[-.][0-9]+)?(?:\t[^\t]*){5}\t(?:[0-9]+|_)(?:\t[^\t]*){3}")
_DEFAULT_FIELDS = "eid-etype-head-other"
_FIELD_NAMES = {"GRP": "eid", "entity": "etype"}  # GUM's names
_ENTITY = re.compile(r"(?:^|\|)Entity=([^|]*)")
_BRACKET = re.compile(r"(\(?)([^()]+)(\)?)")
_PART = re.compile(r"^(.*?)(?:\[([0-9]+)/([0-9]+)\])?$")  # e7[1/2] is the first of two parts
_ROLES = {"nsubj": "subject", "csubj": "subject", "obj": "object"}
_CLAUSAL = {"csubj", "ccomp", "advcl", "acl", "parataxis", "conj"}
# Parsing these for every word would take most of the time, and their text will do.
_AS_TEXT = dict.fromkeys(
    ["id", "xpos", "feats", "head", "deps", "misc"], lambda cells, at: cells[at]
)


class Word(NamedTuple):
    line: int
    text: str
    tag: str
    features: str
    parent: int | None  # its place in the sentence
    relation: str
    is_empty: bool
    brackets: str


@dataclass
class Span:
    """A mention's words, as places in its sentence."""

    referent: str
    attributes: dict[str, str]
    places: list[int] = field(default_factory=list)


def read_texts(content: str, path: Path, language: str) -> Iterator[Text]:
    text, n_texts, n_clauses = Text(language, path.stem, []), 0, 0
    fields = _DEFAULT_FIELDS
    for words, comments in _sentences(content, path):
        if "newdoc id" in comments or "newdoc" in comments:
            if n_clauses:
                yield text
            n_texts, n_clauses = n_texts + 1, 0
            text = Text(language, comments.get("newdoc id") or f"{path.stem}-{n_texts}", [])
        fields = comments.get("global.Entity") or fields
        spans = _spans(words, [_FIELD_NAMES.get(name, name) for name in fields.split("-")], path)
        headed = sorted(((_head(span, words, path), span) for span in spans), key=lambda h: h[0])
        clauses = _number_clauses(words, {head for head, _ in headed}, path)
        clause = 0  # an interrupted clause goes on under the latest number
        for head, span in headed:
            clause = max(clause, clauses[head])
            text.mentions.append(_mention(span, head, words, n_clauses + clause))
        n_clauses += max(clauses, default=0)
    yield text


def _sentences(content: str, path: Path) -> Iterator[tuple[list[Word], conllu.Metadata]]:
    number, end = 1, 0
    for block in re.finditer(r"(?m)(?:^[^\S\n]*\S.*\n?)+", content):
        number, end = number + content.count("\n", end, block.start()), block.start()
        rows = enumerate(block[0].removesuffix("\n").split("\n"), start=number)
        lines = {at: line for at, line in rows if not line.lstrip().startswith("#")}
        for at, line in lines.items():
            if not WORD_LINE.fullmatch(line.strip()):
                raise InputError(
                    f"{path}, line {at}, is no word of CoNLL-U; give it ten columns with tabs "
                    "between them, and numbers in the first and the seventh"
                )
        tokens = conllu.parse_token_and_metadata(block[0], field_parsers=_AS_TEXT)
        # 3-4 is only the spelling of two words as one.
        nodes = [(at, t) for at, t in zip(lines, tokens, strict=True) if "-" not in t["id"]]
        places = {token["id"]: place for place, (_, token) in enumerate(nodes)}
        yield [_word(at, token, places, path) for at, token in nodes], tokens.metadata


def _word(line: int, token: conllu.Token, places: dict[str, int], path: Path) -> Word:
    is_empty, parent, relation = "." in token["id"], token["head"], token["deprel"]
    if is_empty:  # only the enhanced graph has it
        parent, _, relation = token["deps"].partition("|")[0].partition(":")
    if parent not in places and parent not in ("0", "_"):
        raise InputError(
            f"{path}, line {line}: the sentence has no word {parent}; correct the head"
        )
    entity = _ENTITY.search(token["misc"])
    return Word(
        line=line,
        text=token["form"],
        tag=token["upos"],
        features=token["feats"],
        parent=places.get(parent),
        relation=relation.partition(":")[0],
        is_empty=is_empty,
        brackets=entity[1] if entity else "",
    )


def _spans(words: list[Word], fields: list[str], path: Path) -> list[Span]:
    spans: list[Span] = []
    opened: dict[str, list[tuple[Span, int]]] = {}  # by id, each with the place where it opened
    unfinished: dict[str, list[Span]] = {}  # discontinuous ones, by referent
    for place, word in enumerate(words):
        for opens, inside, closes in _BRACKET.findall(word.brackets):
            attributes = dict(zip(fields, inside.split("-"), strict=False))
            name = attributes.get("eid", inside)
            referent, part, n_parts = _PART.findall(name)[0]
            if opens and part in ("", "1"):
                spans.append(Span(referent, attributes))
                opened.setdefault(name, []).append((spans[-1], place))
                if part != n_parts:
                    unfinished.setdefault(referent, []).append(spans[-1])
            elif opens and unfinished.get(referent):
                opened.setdefault(name, []).append((unfinished[referent][-1], place))
                if part == n_parts:
                    unfinished[referent].pop()
            elif opens or not closes or not opened.get(name):
                raise InputError(
                    f"{path}, line {word.line}: the mention {name[:40]} has no beginning; "
                    "correct the brackets of Entity"
                )
            if closes:
                span, start = opened[name].pop()
                span.places += range(start, place + 1)
    starts = [start for stack in opened.values() for _, start in stack]
    starts += [span.places[0] for stack in unfinished.values() for span in stack if span.places]
    if starts:
        raise InputError(
            f"{path}, line {words[min(starts)].line}: a mention begins here and does not end in "
            "its sentence; correct the brackets of Entity"
        )
    return spans


def _head(span: Span, words: list[Word], path: Path) -> int:
    """The word that the annotation names, or else the first that depends on one outside."""
    if number := span.attributes.get("head"):
        if not (number.isdecimal() and 1 <= int(number) <= len(span.places)):
            raise InputError(
                f"{path}, line {words[span.places[0]].line}: the mention {span.referent} has no "
                f"word {number[:40]} to be its head; correct it, or the fields of # global.Entity"
            )
        return span.places[int(number) - 1]
    inside = set(span.places)

    def unlikeliness(place: int) -> tuple[bool, ...]:
        word = words[place]
        is_slight = word.relation in ("punct", "case", "cc", "det", "mark")
        return word.is_empty, word.parent in inside, is_slight

    return min(span.places, key=unlikeliness)


def _number_clauses(words: list[Word], heads: set[int], path: Path) -> list[int]:
    """Each word's clause, from 1. A clause begins with its first mention or its predicate."""
    with_subject = {word.parent for word in words if word.relation in ("nsubj", "csubj", "cop")}
    predicates: dict[int, int] = {}
    for place, word in enumerate(words):
        is_predicate = word.tag in ("VERB", "AUX") or place in with_subject
        if word.parent is None:
            predicates[place] = -1
        elif word.relation in _CLAUSAL and is_predicate:
            predicates[place] = place
    anchors = heads | {place for place in predicates if not words[place].is_empty}
    for place, word in enumerate(words):
        way_up = [place]
        while way_up[-1] not in predicates:
            way_up.append(words[way_up[-1]].parent or 0)
            if len(way_up) > len(words):
                if word.is_empty:  # the enhanced graph may have cycles
                    predicates[way_up[-1]] = -1
                    break
                raise InputError(f"{path}, line {word.line}: its heads form a circle; correct them")
        predicates |= dict.fromkeys(way_up, predicates[way_up[-1]])
    order = dict.fromkeys(predicates[place] for place in sorted(anchors))
    numbers = {predicate: number for number, predicate in enumerate(order, start=1)}
    return [numbers.get(predicates[place], 1) for place in range(len(words))]


def _mention(span: Span, head: int, words: list[Word], clause: int) -> Mention:
    word = words[head]
    role, form = _ROLES.get(word.relation, "other"), _form(word)
    person = re.search("Person=([123])", word.features)
    if not person and form == "zero" and role == "subject" and word.parent is not None:
        person = re.search("Person=([123])", words[word.parent].features)  # the verb agrees
    return Mention(
        clause=clause,
        referent=span.referent,
        role=role,
        form=form,
        person=int(person[1]) if person else 3,
        is_human=span.attributes.get("etype") == "person",
        words=" ".join(words[place].text for place in span.places),
    )


def _form(head: Word) -> str:
    if head.is_empty:
        return "zero"
    if head.tag in ("PRON", "DET"):
        return "other" if "Reflex=Yes" in head.features else "pronoun"
    return "name" if head.tag in ("NOUN", "PROPN", "NUM", "ADJ", "SYM", "X") else "other"
