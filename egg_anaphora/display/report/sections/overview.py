"""A sender turns what it means into a signal: a string of symbols. A receiver guesses the
meaning from it. In play they invent the language, and in learn they are taught one.
"""

from collections.abc import Iterator

from ...tables import Table
from ..conditions import RunSet
from ..naming import short, spell_settings
from ..parts import Part

PLACE, HEADING = 10, "Conditions"


def build(run_set: RunSet) -> Iterator[Part]:
    in_words, in_flags, terms = [], [], dict[str, str]()
    for c in run_set.conditions:
        about = c.runs[0].about
        in_words.append(c.row({}, World=about.world, Agents=about.agents))

        row = c.row({}, Game=c.game, Recipe=c.settings.get("recipe"))
        row |= {"In the paper": c.paper_name} if c.paper_name else {}
        own = spell_settings(c.settings, [f for f in c.chosen if f != "recipe"])
        in_flags.append(row | {"Settings not at their default": own})

        terms |= c.subject.terms(c.roles)
        for flag in filter(about.help.get, c.chosen):
            term = flag if short(flag) == flag else f"{short(flag)}, {flag}"
            terms[term] = about.help[flag].removeprefix("α, ")

    yield Table("What each condition is", in_words, name="overview")
    yield Table("Their settings", in_flags, name="conditions")
    rows = [{"Term": term, "Meaning": text} for term, text in terms.items()]
    caption = ""
    if any(c.links for c in run_set.conditions):
        caption = "A link names a role and the earlier one that it repeats, with their clauses."
    yield Table("Terms", rows, caption, name="terms")
