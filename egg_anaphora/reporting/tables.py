"""The paper's Tables 1 to 3, and the tables that it does not have."""

from collections.abc import Iterable

from ..measures.uniqueness import NGRAMS, TOP
from ..world.handcrafted import LANGUAGES
from ..world.roles import SPLITS
from . import paper
from .conditions import Condition
from .formats import Cell, Number, Row, Table, number
from .groups import across, content_roles, disjoint_groups, display_name
from .learnability import epochs_needed, n_perfect
from .naming import describe
from .proofs import tally
from .statistics import Interval, interval

AGAINST_CONTROL = ("uniqueness_at_control_size", "uniqueness_control")  # in samples of one size


def p_value(p: float | None) -> Number | None:
    return None if p is None else Number(p, "< 0.001" if p < 0.001 else f"{p:.3f}")


def _anaphoric_count(n_anaphoric: int, n_memorised: int) -> int | Number:
    if not n_memorised:
        return n_anaphoric
    verb = "fails" if n_memorised == 1 else "fail"
    return Number(n_anaphoric, f"{n_anaphoric} ({n_memorised} {verb} the wug test)")


def conditions_table(conditions: list[Condition]) -> Table:
    rows = []
    for condition in conditions:
        game, settings = condition.game, condition.settings
        own = [name for name in condition.chosen if name not in ("language", "recipe")]
        recipe = str(settings["recipe"]) if "recipe" in settings else None
        cells: list[Cell] = [condition.label, game, len(condition.runs), recipe]
        rows.append(Row([*cells, condition.paper_name, describe(settings, own) or None]))
    return Table(
        "conditions",
        "Conditions",
        "Runs that differ only in their seed. A condition is the paper's if it has the paper's "
        "world, networks, channel and α, with either recipe; for learn, also its optimisation.",
        ["Condition", "Game", "Seeds", "Recipe", "In the paper", "Settings not at their default"],
        rows,
        is_prose=True,
    )


def table_1(learn: list[Condition]) -> Table:
    rows = []
    for condition in learn:
        epochs, perfect = interval(epochs_needed(condition)), n_perfect(condition)
        label = condition.label + (" (at least)" if perfect < len(condition.runs) else "")
        rows.append(Row([label, len(condition.runs), perfect, epochs]))
        if name := condition.paper_name:
            rows.append(_published(name, [paper.N_SEEDS, None], [paper.TABLE_1[name]]))
    caption = (
        "The first epoch, counted from 1, with 100% accuracy on the test split. A run that never "
        "got there counts as one epoch more than it had, which makes its row a lower bound."
    )
    if any(row.published for row in rows):
        caption += " The authors count from 0, so their values may be one lower."
    columns = ["Language", "Seeds", "Reached 100%", "Epochs"]
    return Table("table1", "Table 1: epochs to learn each language", caption, columns, rows, ".1f")


def table_2(conditions: list[Condition]) -> Table:
    rows = []
    for condition in conditions:
        rows.append(_row(condition, [f"signal_uniqueness/{ngram}" for ngram in NGRAMS]))
        if (name := condition.paper_name) and condition.settings.get("uniqueness_top", TOP) == TOP:
            seeds = paper.N_SEEDS if condition.game == "play" else None
            rows.append(_published(name, [seeds], paper.TABLE_2[name]))
    caption = "Signal uniqueness (Eq. 3) on the training split."
    if any(condition.settings.get("language") in LANGUAGES for condition in conditions):
        caption += (
            " In the handcrafted languages each seed draws its own lexicon. Pronoun's two anaphors "
            "occur nowhere else, so its unigram value can't be the paper's 0."
        )
    return Table("table2", "Table 2: signal uniqueness", caption, _columns(NGRAMS), rows)


def table_3(play: list[Condition]) -> Table:
    rows = []
    for condition in play:
        rows.append(_row(condition, [f"signal_length/{group}" for group in paper.TABLE_3_GROUPS]))
        if name := condition.paper_name:
            rows.append(_published(name, [paper.N_SEEDS], paper.TABLE_3[name]))
    caption = "Mean number of symbols before EOS, on the training split."
    if any(row.published for row in rows):
        caption += (
            " The published values count EOS and cut signals at 9 symbols: both counts have a "
            "ceiling of 10, but below it the paper's is one higher."
        )
    columns = _columns(paper.TABLE_3_GROUPS)
    return Table("table3", "Table 3: signal length", caption, columns, rows, ".2f")


def accuracy_table(conditions: list[Condition]) -> Table:
    rows, noisy = [], ["accuracy_with_noise"] * any(c.has("accuracy_with") for c in conditions)
    for c in conditions:
        scores = (value for value in c.values("accuracy/test") if value is not None)
        worst = number(min(scores, default=None), ".2%")
        cells = _row(c, [f"accuracy/{split}" for split in SPLITS]).cells
        rows.append(Row([*cells, worst, *map(c.interval, noisy)]))
    caption = "The share of meanings with every role right, after training, with greedy signals."
    caption += " Only the last column has the channel's noise." * len(noisy)
    columns = _columns([*SPLITS, "test, worst seed", *["test, with noise"] * len(noisy)])
    return Table("accuracy", "Accuracy", caption, columns, rows, ".2%")


def accuracy_by_group(play: list[Condition]) -> Table:
    caption = "Accuracy on the test split, by redundancy group."
    return _by_group(play, "accuracy_by_group", "accuracy_by_group", caption, ".1%")


def length_by_group(play: list[Condition]) -> Table:
    caption = "Symbols before EOS on the test split, by redundancy group."
    return _by_group(play, "held_out_length", "signal_length_by_split", caption, ".2f")


def control_table(conditions: list[Condition]) -> Table:
    measures = ("signal_uniqueness", *AGAINST_CONTROL)
    return Table(
        "uniqueness_control",
        "Uniqueness beside its control",
        "The control calls a meaning redundant when a role that can repeat has a fixed other "
        "word than its antecedent, and leaves true repeats out. Such pairs are rarer than repeats, "
        "and Eq. 3 depends on the size of its samples, so the repeats are measured again at that "
        "size. Only what then exceeds the control speaks for anaphora.",
        ["Condition", "Seeds", "N-grams", "Uniqueness", "At the control's size", "False pairings"],
        [
            Row([c.label, len(c.runs), ngram, *(c.interval(f"{key}/{ngram}") for key in measures)])
            for c in conditions
            for ngram in NGRAMS
        ],
    )


def ambiguity_table(conditions: list[Condition], key: str, figure: int) -> Table:
    roles = across(conditions, content_roles)
    return Table(
        f"figure{figure}_values",
        f"The values of Figure {figure}",
        "Predictive ambiguity (Eq. 1) in nats, on the training split.",
        ["Condition", "Meanings", *roles],
        [
            Row(
                [c.label, display_name(group), *(c.interval(f"{key}/{group}/{r}") for r in roles)],
                world=repr(c.roles),
            )
            for c in conditions
            for group in disjoint_groups(c.roles)
        ],
        ".4f",
    )


def anaphora_table(conditions: list[Condition]) -> Table:
    links, rows = across(conditions, lambda roles: roles.links), []
    for c, label, prefix in _readings(conditions):
        found = sum(run.outcome(prefix) == "anaphoric" for run in c.runs)
        count = _anaphoric_count(found, sum(run.is_memorised(prefix) for run in c.runs))
        tallies = [tally(run.shown_verdict(link, prefix) for run in c.runs) for link in links]
        shorter = interval(run.shortening(prefix) for run in c.runs)
        accuracy = c.interval("accuracy/test")
        rows.append(
            Row([label, len(c.runs), count, *tallies, accuracy, shorter], world=repr(c.roles))
        )
    specs = {"Test accuracy": ".2%", "Shortening": ".2f"}
    return Table(
        "anaphora",
        "The anaphora test",
        "Anaphoric counts the seeds with a verdict of overt or elided for any link. Shortening "
        "is how many symbols shorter fully redundant test meanings are than non-redundant ones.",
        _columns(["anaphoric", *links, *specs]),
        rows,
        specs,
    )


def verdicts_table(conditions: list[Condition]) -> Table:
    links, rows = across(conditions, lambda roles: roles.links), []
    for condition, label, prefix in _readings(conditions):
        for run in condition.runs:
            cells: list[Cell] = [
                label,
                run.seed_cell,
                number(run.numbers.get("accuracy/test"), ".2%"),
            ]
            for link in links:
                key = prefix + run.test_key(link)
                effect, p = run.numbers.get(f"{key}/effect"), run.numbers.get(f"{key}/p_value")
                cells += [run.shown_verdict(link, prefix), number(effect, ".2f"), p_value(p)]
            rows.append(Row(cells, world=repr(condition.roles)))
    return Table(
        "verdicts",
        "The verdict of each seed",
        "Overt: one form stands in for any repeated word. Elided: the repeat is left out. The "
        "effect is in forms or symbols for each repeat; p is corrected for one language's tests.",
        ["Condition", "Seed", "Test accuracy"]
        + [display_name(link) + part for link in links for part in ("", " effect", " p")],
        rows,
    )


def readings(label: str, is_control_world: bool) -> list[tuple[str, str]]:
    """A label and a key prefix for true repeats and, in the control world, for false pairs."""
    if not is_control_world:
        return [(label, "")]
    return [(f"{label}: true repeats", ""), (f"{label}: false pairs as repeats", "false_pairs/")]


def _readings(conditions: list[Condition]) -> list[tuple[Condition, str, str]]:
    return [(c, *one) for c in conditions for one in readings(c.label, c.is_control_world)]


def _columns(names: Iterable[str]) -> list[str]:
    return ["Condition", "Seeds", *map(display_name, names)]


def _by_group(play: list[Condition], name: str, key: str, caption: str, spec: str) -> Table:
    groups = ["all", *across(play, disjoint_groups)]
    rows = [
        _row(condition, [f"{prefix}{key}/test/{group}" for group in groups], label)._replace(
            world=repr(condition.roles)
        )
        for condition, label, prefix in _readings(play)
    ]
    title = name.replace("held_", "held-").replace("_", " ").capitalize()
    return Table(name, title, caption, _columns(groups), rows, spec)


def _row(condition: Condition, keys: list[str], label: str | None = None) -> Row:
    return Row([label or condition.label, len(condition.runs), *map(condition.interval, keys)])


def _published(name: str, before: list[Cell], values: list[paper.Published]) -> Row:
    cells = [
        Number(mean, str(mean))
        if half is None
        else Interval(mean, mean - half, mean + half, paper.N_SEEDS)
        for mean, half in values
    ]
    return Row([f"Published {name}", *before, *cells], published=True)
