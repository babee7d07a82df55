"""CoNLL-U with coreference, as in CorefUD and GUM: mentions are brackets in `Entity`.

A file must name the brackets' fields in `# global.Entity`, an id among them, and must have parts
of speech and dependency trees.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import conllu

from ...errors import InputError
from .transcripts import ZERO, Transcript, Transcripts

_WORD_LINE = re.compile(r"[0-9]+(?:[-.][0-9]+)?(?:\t[^\t]*){5}\t(?:[0-9]+|_)(?:\t[^\t]*){3}")
_FIELD_NAMES = {"GRP": "eid", "entity": "etype"}  # GUM's names
_ENTITY = re.compile(r"(?:^|\|)Entity=([^|]*)")
_GLOSS = re.compile(r"(?:^|\|)Gloss=([^|]*)")
_GENDER = re.compile(r"\bGender=(\w+)(?:\||$)")  # Fem,Masc says too little
_BRACKET = re.compile(r"(\(?)([^()]+)(\)?)")
_PART = re.compile(r"^(.*?)(?:\[([0-9]+)/([0-9]+)\])?$")  # e7[1/2] is the first of two parts
_ROLES = {"nsubj": "subject", "csubj": "subject", "obj": "object"}
_CLASSES = {"person": "human", "per": "human", "": ""}
_CLAUSAL = {"csubj", "ccomp", "advcl", "acl", "parataxis", "conj"}
# No name could stand for a reflexive, or for a pronoun that is neither personal nor demonstrative.
_NO_CHOICE = re.compile(r"Reflex=Yes|PronType=(?![\w,]*(?:Prs|Dem))")
# Parsing these for every word would take most of the time, and their text will do.
_AS_TEXT = dict.fromkeys(["id", "xpos", "feats", "head", "deps", "misc"], lambda row, at: row[at])


class Word(NamedTuple):
    line: int
    sentence: int
    text: str
    tag: str
    features: str
    parent: int | None  # its index in the document
    relation: str
    is_empty: bool
    brackets: str
    gloss: str


class Span(NamedTuple):
    referent: str
    attributes: dict[str, str]
    places: list[int]  # of its words in the document


def read_rows(
    content: str, path: Path, language: str, notes: list[str], transcripts: Transcripts
) -> list[dict[str, Any]]:
    """A row for each mention. A document without any gets one row without a referent."""
    if re.match(r"\s*#\s?begin document", content):
        raise InputError(f"{path} is in CoNLL-2012's format; convert it to CorefUD's CoNLL-U")
    texts, rows, n_crossing, seen = [], [], 0, Counter[str]()
    for name, fields, words in _documents(re.sub("\r\n?", "\n", content), path):
        spans = _spans(words, fields, path)
        whole = [one for one in spans if len({words[at].sentence for at in one.places}) == 1]
        n_crossing += len(spans) - len(whole)
        headed = sorted(((_head(one, words, path), one) for one in whole), key=lambda pair: pair[0])
        predicates = _predicates(words, path)
        mentions = list(_mentions(headed, words, predicates, path))
        texts.append((name, _transcript(headed, words, predicates), mentions))
    # Documents of one name, or of none, are numbered by their words and not by their order.
    for name, transcript, mentions in sorted(texts, key=lambda text: text[:2]):
        seen[name] += 1
        label = dict(language=language, text=f"{name}-{seen[name]}" if seen[name] > 1 else name)
        transcripts[language, label["text"]] = transcript
        rows += [label | mention for mention in mentions or [{"referent": ""}]]
    if n_crossing:
        notes.append(f"{n_crossing:,} mentions of {path.name} cross sentences, and were left out.")
    if {row.get("class") for row in rows} - {None} == {""}:
        notes.append(f"{path.name} has no entity types, so no class tells humans from the rest.")
    return rows


def _documents(content: str, path: Path) -> Iterator[tuple[str, list[str], list[Word]]]:
    """Each one's name, the fields of its brackets, and its words."""
    name, fields, words, number, end = path.stem, list[str](), list[Word](), 1, 0
    for block in re.finditer(r"(?m)(?:^[^\S\n]*\S.*\n?)+", content):
        number, end = number + content.count("\n", end, block.start()), block.start()
        rows = enumerate(block[0].removesuffix("\n").split("\n"), start=number)
        lines = {at: line for at, line in rows if not line.lstrip().startswith("#")}
        for at, line in lines.items():
            if not _WORD_LINE.fullmatch(line.strip()):
                raise InputError(
                    f"{path}, line {at}, is no word of CoNLL-U; give it ten columns with tabs "
                    "between them, and numbers in the first and the seventh"
                )
        tokens = conllu.parse_token_and_metadata(block[0], field_parsers=_AS_TEXT)
        if {"newdoc id", "newdoc"} & tokens.metadata.keys():
            if words:
                yield name, fields, words
            name, words = tokens.metadata.get("newdoc id") or path.stem, []
        if declared := tokens.metadata.get("global.Entity"):
            fields = [_FIELD_NAMES.get(field, field) for field in declared.split("-")]
        # 3-4 is only the spelling of two words as one.
        nodes = [(at, t) for at, t in zip(lines, tokens, strict=True) if "-" not in t["id"]]
        places = {token["id"]: place for place, (_, token) in enumerate(nodes, len(words))}
        words += [_word(at, number, token, places, path) for at, token in nodes]
    yield name, fields, words


def _word(line: int, sentence: int, token: conllu.Token, ids: dict[str, int], path: Path) -> Word:
    is_empty, edges = "." in token["id"], [f"{token['head']}:{token['deprel']}"]
    if is_empty:  # only the enhanced graph has it, perhaps with several heads
        edges = sorted(token["deps"].split("|"), key=lambda e: ("subj" not in e, ":obj" not in e))
    parent, relation, *_ = *edges[0].split(":"), "_"
    if parent not in ids and parent not in ("0", "_"):
        raise InputError(f"{path}, line {line}: the sentence has no word {parent}; correct it")
    brackets, gloss = ("".join(key.findall(token["misc"])) for key in (_ENTITY, _GLOSS))
    text, tag, features, place = token["form"], token["upos"], token["feats"], ids.get(parent)
    return Word(line, sentence, text, tag, features, place, relation, is_empty, brackets, gloss)


def _spans(words: list[Word], fields: list[str], path: Path) -> list[Span]:
    spans: list[Span] = []
    opened = defaultdict[str, list[tuple[Span, int]]](list)  # by id, each with its first word
    unfinished = defaultdict[str, list[Span]](list)  # discontinuous ones, by referent
    for place, word in enumerate(words):
        if word.brackets and "eid" not in fields:
            fault = "names no id (eid or GRP)" if fields else "is missing"
            raise InputError(
                f"{path}, line {word.line}: # global.Entity {fault}, so nothing says which "
                "mentions have one referent. If the brackets hold ids, declare their fields, as "
                "in # global.Entity = eid-etype-head; named entities alone are no coreference"
            )
        for opens, inside, closes in _BRACKET.findall(word.brackets):
            attributes = dict(zip(fields, inside.split("-"), strict=False))
            name = attributes.get("eid", "" if opens else inside)
            referent, part, n_parts = _PART.findall(name)[0]
            if opens and part in ("", "1"):
                spans.append(Span(referent, attributes, []))
                opened[name].append((spans[-1], place))
                if part != n_parts:
                    unfinished[referent].append(spans[-1])
            elif opens and unfinished[referent]:
                opened[name].append((unfinished[referent][-1], place))
                if part == n_parts:
                    unfinished[referent].pop()
            elif opens or not closes or not opened[name]:
                raise InputError(
                    f"{path}, line {word.line}: the mention {name[:40]} has no beginning; "
                    "correct the brackets of Entity"
                )
            if closes:
                span, start = opened[name].pop()
                span.places.extend(range(start, place + 1))
    starts = [start for stack in opened.values() for _, start in stack]
    starts += [span.places[0] for stack in unfinished.values() for span in stack if span.places]
    if starts:
        raise InputError(
            f"{path}, line {words[min(starts)].line}: a mention begins here and never ends; "
            "correct the brackets of Entity"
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
        is_function_word = word.relation in ("punct", "case", "cc", "det", "mark")
        return word.is_empty, word.parent in inside, is_function_word

    return min(span.places, key=unlikeliness)


def _predicates(words: list[Word], path: Path) -> list[int]:
    """For each word, the index of its clause's predicate; in a main clause, minus its sentence."""
    with_subject = {word.parent for word in words if word.relation in ("nsubj", "csubj", "cop")}
    found: dict[int, int] = {}
    for place, word in enumerate(words):
        if word.parent is None:
            found[place] = -word.sentence
        elif word.relation in _CLAUSAL and (word.tag in ("VERB", "AUX") or place in with_subject):
            found[place] = place
    for place, word in enumerate(words):
        below = set()
        while place not in found and place not in below:
            below.add(place)
            place = words[place].parent or 0
        if place not in found and not word.is_empty:  # the enhanced graph may have cycles
            raise InputError(f"{path}, line {word.line}: its heads form a circle; correct them")
        found |= dict.fromkeys(below, found.get(place, -word.sentence))
    return [found[place] for place in range(len(words))]


def _transcript(
    headed: list[tuple[int, Span]], words: list[Word], predicates: list[int]
) -> Transcript:
    """A clause begins with its sentence, or with its first word that is not punctuation."""
    begun, shown = set(), []
    for place, (word, predicate) in enumerate(zip(words, predicates, strict=True)):
        if word.tag != "PUNCT" or word.sentence != words[place - 1].sentence:
            begun.add(predicate)
        shown.append((len(begun), ZERO if word.is_empty else word.text, word.gloss))
    return Transcript(shown, [[head, *span.places] for head, span in headed])


def _mentions(
    headed: list[tuple[int, Span]], words: list[Word], predicates: list[int], path: Path
) -> Iterator[dict[str, Any]]:
    """A clause begins with its first mention or its predicate, and its number never falls."""
    heads, numbers = {head for head, _ in headed}, dict[int, int]()
    agreement = defaultdict[int | None, str](str)  # the features of a verb and its auxiliaries
    for place, (word, predicate) in enumerate(zip(words, predicates, strict=True)):
        if place in heads or (not word.is_empty and (predicate == place or word.parent is None)):
            numbers.setdefault(predicate, len(numbers) + 1)
        agreement[word.parent if word.relation in ("aux", "cop") else place] += word.features
    clause = 0
    for head, span in headed:
        word, clause = words[head], max(clause, numbers[predicates[head]])
        if not word.is_empty and "_" in (word.tag, word.relation):
            raise InputError(
                f"{path}, line {word.line}, has no part of speech or no dependency relation, which "
                "give a mention its form, role and clause; tag and parse the file first"
            )
        role, features = _ROLES.get(word.relation, "other"), word.features
        if word.is_empty and role == "subject":
            features += agreement[word.parent]
        form, etype = _form(word), span.attributes.get("etype", "").lower()
        noun_class, gender = _CLASSES.get(etype, "nonhuman"), _GENDER.search(word.features)
        # If "she" gave someone her class, that class would tell agents who gets a pronoun.
        if form != "name":
            gender = None
        yield {
            "clause": clause,
            "referent": span.referent,
            "role": role,
            "class": noun_class,
            "form": form,
            "person": int(person[1]) if (person := re.search("Person=([123])", features)) else 3,
            "words": " ".join(words[place].text for place in span.places),
            "gender": gender[1] if gender else "",
        }


def _form(head: Word) -> str:
    if head.is_empty:
        return "zero"
    if head.tag in ("PRON", "DET"):
        return "other" if _NO_CHOICE.search(head.features) else "pronoun"
    return "name" if head.tag in ("NOUN", "PROPN", "NUM", "ADJ", "SYM", "X") else "other"
