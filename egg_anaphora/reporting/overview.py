"""What each condition is, in words, and what each setting and link on the page means."""

import itertools
import re
from typing import Any

from ..config.flags import flags_of
from ..config.settings import GAMES
from .conditions import Condition
from .formats import Row, Table
from .naming import language_name, short, spell

_ROLES = dict(subj="subject", obj="object")
_RATES = dict(
    subject_repeat_rate="subjects repeat the subject",
    subject_from_object_rate="subjects repeat the object",
    object_repeat_rate="objects repeat the object",
    object_from_subject_rate="objects repeat the subject",
    verb_repeat_rate="verbs repeat the verb",
)


def link_in_words(link: str) -> str:
    """Such as "a subject that repeats the object", for subj2=obj1."""
    if not (match := re.fullmatch(r"(\D+)(\d{1,3})=(\D+)(\d{1,3})", link)):
        return link
    anaphor, antecedent = (_ROLES.get(role, role) for role in match.group(1, 3))
    distance, article = int(match[2]) - int(match[4]), "an" if anaphor[0] in "aeiou" else "a"
    if distance == 0:
        return f"{article} {anaphor} that repeats the {antecedent} of its own clause"
    if distance != 1:
        return f"{article} {anaphor} that repeats the {antecedent} of {distance} clauses back"
    if anaphor == antecedent:
        return f"a repeated {anaphor}"
    return f"{article} {anaphor} that repeats the former {antecedent}"


def overview_table(conditions: list[Condition]) -> Table:
    rows = [Row([c.label, len(c.runs), _world(c.settings), _task(c)]) for c in conditions]
    caption = "Whatever else differs from the defaults is under Settings, at the end."
    columns = ["Condition", "Seeds", "World", "Agents"]
    return Table("overview", "What each condition is", caption, columns, rows, is_prose=True)


def terms_table(conditions: list[Condition]) -> Table:
    terms: dict[str, str] = {}
    for c in conditions:
        terms |= {link: link_in_words(link) for link in c.roles.links.values()}
    for c in conditions:
        flags = flags_of(GAMES[c.game])
        for before, name in itertools.pairwise([*flags][:1] + [*flags]):
            if name in c.chosen and name != "language":
                text = flags[before if flags[name].help == "likewise" else name].help
                terms[name if short(name) == name else f"{short(name)}, {name}"] = text
    rows = [Row([term, text.removeprefix("α, ")]) for term, text in terms.items()]
    caption = "A link such as subj2=obj1 names two roles, each with the number of its clause."
    return Table("terms", "Links and settings", caption, ["Term", "Meaning"], rows, is_prose=True)


def _world(settings: dict[str, Any]) -> str:
    words = f"{settings['n_subjects']} nouns and {settings['n_verbs']} verbs"
    known = {1: "the clause"}.get(settings["context"], f"the {settings['context']} clauses")
    parts = [
        {
            "paper": f"Sentences like “Mary sits and John reads”, of {words}",
            "discourse": f"Stories of {words}, told a clause at a time",
        }.get(settings["world"], f"The meanings of {settings['world']}")
    ]
    parts += [f"Both agents know {known} before"] * bool(settings["context"])
    if rates := [f"{settings[k]:.0%} of {what}" for k, what in _RATES.items() if settings[k]]:
        parts.append(f"In training, {', '.join(rates)}")
    if settings["false_pairing"]:
        parts.append("As a control, a fixed other word takes the place of each repeat")
    if settings["wug_words"]:
        parts.append(f"Wug words, which training never repeats: {settings['wug_words']}")
    if settings["noun_classes"] > 1:
        parts.append(f"Nouns have {settings['noun_classes']} classes, which the agents see")
    parts += ["Some nouns are far commoner than others"] * bool(settings["zipf"])
    return ". ".join(parts) + "."


def _task(condition: Condition) -> str:
    settings: dict[str, Any] = condition.settings
    agents = ["sender", "receiver"] if settings.get("speaker", True) else ["receiver"]
    if condition.game == "learn":
        who = "A sender and a receiver are" if settings["speaker"] else "A receiver is"
        what = "the language of the " * (" run" in settings["language"])
        parts = [f"{who} taught {what}{language_name(condition.runs[0])}"]
    else:
        parent, cost = settings["start_from"], settings["length_cost"]
        start = f"begin with the language of the {parent}" if parent else "invent a language"
        channel = f"up to {settings['max_len']} symbols, of {settings['vocab_size'] - 1} kinds"
        parts = [
            f"They {start}",
            f"Signals have {channel}",
            f"Each symbol costs α = {spell(cost)}" if cost else "Symbols cost nothing",
        ]
        if settings["channel_noise"]:
            parts.append(f"In training, {settings['channel_noise']:.0%} of symbols are misheard")
        if settings["generations"] > 1:
            parts.append(f"It is handed down until there are {settings['generations']} generations")
    if settings["context"]:
        attending = [agent for agent in agents if settings[f"{agent}_agent"] == "attending"]
        who = {0: "No agent", 1: f"The {''.join(attending)}", 2: "Each agent"}[len(attending)]
        parts.append(f"{who} has attention, to compare or copy the context's words")
    return ". ".join(parts) + "."
