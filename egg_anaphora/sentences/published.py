"""What Edwards, Rohde & Conklin (2023) published."""

from collections.abc import Iterable

from ..display.tables import Aside, Interval, Number

N_SEEDS = 10

# A mean, and half of its 95% interval where the paper gives one.
Published = tuple[float, float | None]

TABLE_1 = {"No Elision": 11.3, "Pronoun": 15.3, "Pro-drop": 24.3}
TABLE_2: dict[str, list[Published]] = {  # unigram, bigram, trigram
    "No Elision": [(0.0, None), (0.0, None), (0.0, None)],
    "Pronoun": [(0.0, None), (0.265, None), (0.297, None)],
    "Pro-drop": [(0.0, None), (0.0, None), (0.119, None)],
    "Control": [(0.0, 0.0), (0.148, 0.0660), (0.183, 0.0541)],
    "+Efficiency": [(0.0, 0.0), (0.210, 0.0397), (0.198, 0.0691)],
}
TABLE_3_GROUPS = ("all", "partially_redundant", "fully_redundant", "non_redundant")
TABLE_3: dict[str, list[Published]] = {
    "Control": [(9.92, 0.041), (9.91, 0.043), (9.92, 0.041), (9.92, 0.041)],
    "+Efficiency": [(9.58, 0.244), (9.51, 0.255), (9.35, 0.260), (9.63, 0.242)],
}
EPOCH_TESTS: dict[tuple[str | None, str | None], str] = {
    ("No Elision", "Pronoun"): "t(18) = -4.35, p < 0.05",
    ("Pronoun", "Pro-drop"): "t(18) = -6.19, p < 0.05",
}
PRESSURE_TEST = "t(18) = 2.47, p < 0.05"
REDUNDANCY_TEST = "t(18) = -0.683, p = 0.503"
REDUNDANCY_NOTE = (
    "The paper's test of redundant meanings treats two measures of the same runs as independent, "
    "and names no group; partially redundant is the one that fits its Table 3."
)


def row(name: str, table: dict[str, list[Published]], columns: Iterable[str], spec: str) -> Aside:
    """The paper's values for a condition, to stand under ours."""
    cells = Aside(Condition=f"Published {name}")
    for column, (mean, half) in zip(columns, table[name], strict=True):
        if half is None:
            cells[column] = Number(mean, str(mean))
        else:
            cells[column] = Interval(mean, mean - half, mean + half, N_SEEDS, spec=spec)
            cells["Seeds"] = N_SEEDS
    return cells
