"""The findings that a report opens with: plain sentences, worked out from the runs' numbers."""

from collections.abc import Iterable, Iterator
from statistics import fmean

from .collect import ANAPHORIC, FinishedRun
from .comparisons import pressure_pairs
from .conditions import Condition, families
from .formats import signed
from .learnability import epochs_needed, n_perfect
from .overview import link_in_words
from .proofs import MIN_FOLLOWS, has_pronoun, passes_both
from .statistics import TTest, interval, paired, two_sample
from .tables import AGAINST_CONTROL
from .teaching import comparable, mean_accuracies, n_generations

MAX_NAMED = 12  # conditions in one sentence, or findings of one kind
LEVEL = 0.05  # of a difference that is called one
MAX_COPYING = 0.5  # a listener that follows more swaps with no repeat is just copying

Finding = tuple[str, list[str]]  # a topic, and its sentences

_EVIDENCE = {  # from the strongest; a run counts under the first that one of its links has
    "proven": "There are true anaphors in {}: they serve words that were never repeated in "
    "training, and the listener resolves them from the context.",
    "general": "In {}, a repeat is left out or replaced, and that passes the wug test. There is no "
    "swap test without a context.",
    "fails": "In {}, a repeat is marked, but that fails the wug test: words that were never "
    "repeated in training are marked or understood less well.",
    "pointing": "In {}, the listener resolves repeats from the context, but the wug test shows no "
    "shorter signal or form of their own.",
    "unresolved": "In {}, a repeat is left out or replaced, but the swap test does not show the "
    "listener resolving it from the context.",
    "untested": "In {}, a repeat is left out or replaced. No wug test shows whether that "
    "is a rule, or memorised for each word.",
    "inconclusive": "The anaphora test is inconclusive in {}.",
    "none": "No anaphora is found in {}.",
}


def findings(learn: list[Condition], play: list[Condition]) -> list[Finding]:
    topics = {
        "Anaphora": _anaphora(play),
        "Learnability": _learnability(learn),
        "Length cost": _pressure(play),
        "Uniqueness": _uniqueness(play),
    }
    found = [(topic, _some([*sentences])) for topic, sentences in topics.items()]
    each = [*play, *(condition for condition in learn if not condition.paper_name)]
    found += [(c.label, [*_outcome(c)]) for c in each[:MAX_NAMED]]
    if len(each) > MAX_NAMED:
        found.append(("Other conditions", [f"The tables have {len(each) - MAX_NAMED} more."]))
    return [finding for finding in found if finding[1]]


def _evidence(run: FinishedRun) -> str:
    kinds = {"none"}
    for name, link in run.roles.links.items():
        verdict, wug = run.verdict(name), run.texts.get(f"wug/{link}/verdict")
        follows = run.numbers.get(f"swap/{link}/follows")
        copies = _copies(run, link)
        if passes_both(run, link) and not copies:
            kinds.add("proven")
        elif wug == "fails":
            kinds.add("fails")
        elif (follows or 0) >= MIN_FOLLOWS and not copies:
            kinds.add("pointing")
        elif verdict in ANAPHORIC:
            without_swap = "general" if wug == "passes" else "untested"
            kinds.add(without_swap if follows is None else "unresolved")
        elif verdict == "inconclusive":
            kinds.add("inconclusive")
    return next(kind for kind in _EVIDENCE if kind in kinds)


def _anaphora(play: list[Condition]) -> Iterator[str]:
    play = [condition for condition in play if condition.roles.links]
    for kind, sentence in _EVIDENCE.items():
        if where := _counted((c, [_evidence(run) == kind for run in c.runs]) for c in play):
            yield sentence.format(where)
        if kind == "proven" and (where := _counted((c, [*map(_pronoun, c.runs)]) for c in play)):
            yield f"There is an overt pronoun, a form kept for one kind of repeat, in {where}."
    alike = ((c, [run.outcome("false_pairs/") == "anaphoric" for run in c.runs]) for c in play)
    if where := _counted(alike):
        yield f"In {where}, words that are predictable but no repeats are left out or replaced too."


def _pronoun(run: FinishedRun) -> bool:
    return any(has_pronoun(run, k) and not _copies(run, k) for k in run.roles.links.values())


def _copies(run: FinishedRun, link: str) -> bool:
    return run.numbers.get(f"swap/{link}/without_repeat", 0) >= MAX_COPYING


def _learnability(learn: list[Condition]) -> Iterator[str]:
    perfect = [condition for condition in learn if n_perfect(condition) == len(condition.runs)]
    for family in families(perfect, "language"):
        epochs = sorted((fmean(epochs_needed(c)), _epochs(c), _name(c)) for c in family)
        each = _listed([f"{mean:.1f} {unit} in {name}" for mean, unit, name in epochs])
        yield f"To get every test meaning right, a listener needs {each}."
    for family in comparable(learn):
        if not set(family) <= set(perfect):
            slow, *_, fast = sorted(family, key=lambda c: fmean(mean_accuracies(c)))
            test = two_sample(mean_accuracies(fast), mean_accuracies(slow))
            high, low = (f"{fmean(mean_accuracies(c)):.1%} in {_name(c)}" for c in (fast, slow))
            yield f"Over all epochs, test accuracy averages {high} and {low}{_doubt(test)}."
    if where := _counted(
        (c, ["epochs_to_perfect" not in r.numbers for r in c.runs]) for c in learn
    ):
        yield f"The listener never gets every test meaning right in {where}."


def _pressure(play: list[Condition]) -> Iterator[str]:
    for free, pressed in pressure_pairs(play):
        test = two_sample(pressed.values("signal_length/all"), free.values("signal_length/all"))
        if test.difference:
            change = _change(-test.difference.mean)
            yield f"Signals are {change} in {_name(pressed)} than in {_name(free)}{_doubt(test)}."


def _uniqueness(play: list[Condition]) -> Iterator[str]:
    """The paper's measure, in the paper's conditions."""
    for c in (condition for condition in play if condition.paper_name):
        samples = [c.values(f"{key}/bigram") for key in AGAINST_CONTROL]
        if (true := interval(samples[0])) and (false := interval(samples[1])):
            yield (
                f"In {_name(c)}, bigram uniqueness in samples of one size is "
                f"{signed(true.mean, '.3f')} for repeats and "
                f"{signed(false.mean, '.3f')} for false pairings{_doubt(paired(*samples))}."
            )


def _outcome(c: Condition) -> Iterator[str]:
    def say(sentence: str, *keys: str) -> Iterator[str]:
        if None not in (values := [_mean(c, key) for key in keys]):
            yield sentence.format(*values)

    yield from say("The listener gets {:.1%} of held-out meanings right.", "accuracy/test")
    yield from say("With the channel's noise it gets {:.1%}.", "accuracy_with_noise")
    yield from say(
        "The taught speaker says {:.1%} as the language does, and is understood in {:.1%}.",
        "speaker_accuracy/test",
        "pair_accuracy/test",
    )
    if c.game == "learn":
        return
    yield from say("Signals have {:.1f} symbols.", "signal_length_by_split/test/all")
    for name in c.roles.links:
        yield from _treatment(c, name)
    yield from say("In whole stories, {:.1%} of clauses are understood.", "stories/accuracy")
    if count := n_generations(c):
        ends = [
            f"generations/{n}/{key}"
            for key in ("topsim_unpadded", "coverage")
            for n in (0, count - 1)
        ]
        yield from say(
            f"Over {count} generations, topographic similarity goes from {{:.2f}} to {{:.2f}}, and "
            "the share of signals that a grammar predicts from {:.0%} to {:.0%}.",
            *ends,
        )
    else:
        yield from say("Of the starting language, {:.0%} is still spoken.", "still_spoken/test")


def _treatment(c: Condition, name: str) -> Iterator[str]:
    """What becomes of one link's repeats."""
    link, n_seeds, parts = c.roles.links[name], len(c.runs), []
    for verdict, words in [("overt", "has an overt form"), ("elided", "is left out")]:
        if runs := [run for run in c.runs if run.verdict(name) == verdict]:
            n_failing = sum(run.fails_wug(name) for run in runs)
            caveat = f" (failing the wug test in {n_failing})" * bool(n_failing)
            parts.append(f"{words} in {_share(len(runs), n_seeds)}{caveat}")
    # The test's figure, since the groups' mean lengths also differ by which words they hold.
    if saved := interval(r.numbers.get(f"{r.test_key(name)}/shortening/effect") for r in c.runs):
        saving = _mean(c, f"wug/{link}/saving")
        wug = "" if saving is None else f" (for a wug word, {_change(saving)})"
        parts.append(f"makes the signal {_change(saved.mean)}{wug}")
    if parts:
        follows = _mean(c, f"swap/{link}/follows")
        swap = "" if follows is None else f"; the listener follows {follows:.0%} of swaps"
        subject = link_in_words(link)
        yield f"{subject[0].upper()}{subject[1:]} {_listed(parts)}{swap}."


def _epochs(condition: Condition) -> str:
    passes = condition.settings.get("passes_per_epoch")
    return "epochs" if passes in (None, 0, 1) else f"epochs of {passes} passes"


def _mean(condition: Condition, key: str) -> float | None:
    found = condition.interval(key)
    return found.mean if found else None


def _share(count: int, n_seeds: int) -> str:
    return f"{count} of {n_seeds} seeds" if n_seeds > 1 else "its one seed"


def _change(saved: float) -> str:
    if round(saved, 1) == 0:
        return "no shorter"
    return f"{abs(saved):.1f} symbols {'shorter' if saved > 0 else 'longer'}"


def _doubt(test: TTest) -> str:
    if test.p is None:
        return ", in every seed" if test.df else ", with too few seeds for a test"
    p = "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}"
    return f" ({p})" if test.p < LEVEL else f", which may be chance ({p})"


def _name(condition: Condition) -> str:
    return f"“{condition.label}”"


def _counted(seeds: Iterable[tuple[Condition, list[bool]]]) -> str:
    """Such as “a” (2 of 3 seeds) and “b” (its one seed), for those with any."""
    return _listed(
        [f"{_name(c)} ({_share(sum(hits), len(hits))})" for c, hits in seeds if any(hits)]
    )


def _listed(items: list[str]) -> str:
    if len(items) > MAX_NAMED:
        items = [*items[:MAX_NAMED], f"{len(items) - MAX_NAMED} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _some(sentences: list[str]) -> list[str]:
    return sentences[:MAX_NAMED] + ["The tables have more."] * (len(sentences) > MAX_NAMED)
