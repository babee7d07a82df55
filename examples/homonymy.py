"""A measure of your own: how often does one signal stand for several meanings?

    python -m egg_anaphora.play --plugin examples/homonymy.py
    python -m egg_anaphora.analyse my_language.csv --plugin examples/homonymy.py

It then appears in the log, TensorBoard, result.json, `analyse` and `report`. In a notebook, running
this code is enough.
"""

from collections import defaultdict

import egg_anaphora as ea


@ea.measure("homonymy", title="Rows whose signal has another meaning too", format=".1%")
def homonymy(language: ea.Language) -> float:
    """Only what the signal has to say counts, so a pronoun is a homonym: it means many things.

    A measure's parameters name what it needs. It returns a number, or a dict of numbers.
    """
    signals = [tuple(language.spell(signal)) for signal in language.signals]
    told = language.meanings[:, language.roles.n_known :].tolist()
    senses = defaultdict(set)
    for signal, meaning in zip(signals, told, strict=True):
        senses[signal].add(tuple(meaning))
    return sum(len(senses[signal]) > 1 for signal in signals) / len(signals)
