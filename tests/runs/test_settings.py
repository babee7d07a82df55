"""Defaults that follow from other settings, and what a new run is refused for. Nothing trains."""

import itertools

import pytest
from tiny import ROOT, planned

from egg_anaphora import InputError
from egg_anaphora.flags import flags_of
from egg_anaphora.runs.plan import Plan
from egg_anaphora.runs.resolving import Inheritance, resolve
from egg_anaphora.runs.settings import LearnSettings, PlaySettings
from egg_anaphora.sentences.measures.equations import TOP
from egg_anaphora.sentences.worlds.handcrafted import LANGUAGES

OLD = ROOT / "tests" / "fixtures" / "format_3"
SMALL = "--n_subjects=3 --n_verbs=3"
STORIES = "--world=narrative --n_stories=10 --n_clauses=4"
CORPUS = f"--corpus={OLD}/tales.csv"
TAUGHT = f"--world=narrative --language={OLD}/english.csv --memory=3"


def plan_of(flags):
    return planned(*flags.split(), game="learn" if "--language" in flags else "play")


def rates(**given):
    settings = resolve("play", given)
    return settings.lr, settings.receiver_lr


def test_the_usual_runs_keep_their_rates():
    assert rates(length_cost=0.15, vocab_size=26, max_len=10) == (0.0035, 0.007)
    assert rates(world="narrative") == (0.004, 0.004)
    assert rates(world="discourse") == (0.005, 0.01)
    assert rates(sender_cell="rnn") == (0.0004, 0.0004)
    assert rates(world="narrative", start_from="parent") == (0.0005, 0.0005)


def test_the_receivers_rate_follows_the_senders_under_every_preset():
    options = dict(
        world=["paper", "discourse", "narrative"],
        sender_cell=["gru", "lstm", "rnn"],
        mode=["rf", "gs"],
        recipe=["fast", "paper"],
        start_from=[None, "parent"],
    )
    for values in itertools.product(*options.values()):
        given = dict(zip(options, values, strict=True))
        ratio = 1 if values[0] == "narrative" or {"rnn", "paper"} & {*values[1:]} else 2
        lr, receiver_lr = rates(**given)
        assert receiver_lr == ratio * lr, given
        assert rates(**given, lr=0.03) == (0.03, ratio * 0.03)
        assert rates(**given, receiver_lr=0.3) == (lr, 0.3)


@pytest.mark.parametrize(
    ("flags", "idle"),
    [
        (STORIES, "--uniqueness_top=5 --plain_step --input_init_std=1 --shared_embeddings"),
        (f"{STORIES} --n_verbs=1", "--verb_bias=9"),
        (f"{STORIES} --given_subjects=0", "--verb_bias=9"),
        (f"{STORIES} --given_subjects=0 --given_objects=0", "--recency=0.9 --subject_weight=9"),
        (f"{STORIES} --equal_names", "--recency=0.9 --given_objects=0.1"),
        (f"{STORIES} --mode=gs", "--prefix_floor=0.1 --choice_temperature=1 --plain_step"),
        (f"{STORIES} --one_way", "--choice_temperature=1"),
        (CORPUS, "--n_verbs=9 --verb_bias=9 --n_stories=20 --noun_classes=3 --keep_case"),
        (TAUGHT, "--n_verbs=3 --n_subjects=30 --equal_names --roles=name --where=text=1"),
        (f"--load_from_checkpoint={OLD}/corpus", "--recency=0.9 --n_verbs=9"),
        (f"--load_from_checkpoint={OLD}/paper", "--output_init_gain=1 --eos_init_penalty=1"),
        (SMALL, "--cost_ramp=0.5 --cost_deadline=0.1 --cost_start_accuracy=0.1 --encoding=ascii"),
        (f"{SMALL} --length_cost=0.1 --recipe=paper", "--cost_deadline=0.3"),
        (f"{SMALL} --length_cost=0.1 --cost_deadline=0", "--cost_start_accuracy=0.3"),
        (f"{SMALL} --weight_decay=0", "--receiver_decay_factor=9"),
        (f"{SMALL} --sender_entropy_coeff=0", "--entropy_growth=9"),
        (f"{SMALL} --sender_cell=rnn --receiver_cell=rnn", "--update_gate_bias=3 --plain_step"),
        (f"{SMALL} --estimator=summed", "--plain_step"),
        (f"{SMALL} --language=pronoun", "--sender_agent=attending --sender_cell=rnn --signal=x"),
        (f"--world={OLD}/paper/language.csv", "--data_seed=1"),
        (
            "--world=discourse --n_meanings=200 --subject_repeat_rate=0 "
            "--subject_from_object_rate=0",
            "--wug_words=2 --false_pairing",
        ),
    ],
)
def test_a_flag_that_would_change_nothing_is_refused_by_name(flags, idle):
    assert plan_of(flags).is_new
    for flag in idle.split():
        with pytest.raises(InputError, match=f"^{flag.partition('=')[0]} .*; leave it out$"):
            plan_of(f"{flags} {flag}")


@pytest.mark.parametrize(
    "flags",
    [
        f"{STORIES} --plain_step --generations=2",  # whose lessons take the tuned path
        f"{STORIES} --plain_step --estimator=sampled",
        f"{SMALL} --length_cost=0.1 --cost_start_accuracy=0 --cost_deadline=0",
        f"{CORPUS} --n_verbs=1",  # which is its default
    ],
)
def test_the_same_flags_are_taken_where_they_count(flags):
    assert plan_of(flags).is_new


@pytest.mark.parametrize(
    "flags",
    [
        f"{STORIES} --memory=64 --n_subjects=500",
        f"{STORIES} --memory=64 --n_subjects=200 --hidden_size=8",
        f"{STORIES} --mode=gs",
        "--n_subjects=100 --n_verbs=100 --n_meanings=2000 --hidden_size=8 --estimator=summed",
    ],
)
def test_a_batch_that_would_not_fit_in_memory_is_refused(flags):
    with pytest.raises(InputError, match="may not fit in memory; use a --batch_size of"):
        plan_of(f"{flags} --batch_size=100000")
    assert plan_of(f"{flags} --batch_size=1000").is_new


def test_a_storys_sender_has_a_gate_only_where_it_can_be_trained():
    def chosen(**given):
        values = resolve("play", dict(world="narrative", **given)).values()
        return values["one_way"], values["samples_per_meaning"], values["batch_size"]

    assert chosen() == (False, 2, 192) and chosen(recipe="paper") == (False, 1, 5000)
    assert chosen(one_way=True) == chosen(estimator="sampled") == (True, 4, 384)
    assert chosen(mode="gs") == (True, 1, 64)
    assert resolve("play", dict(world="narrative", equal_names=True)).world.cue == 0
    parent = Inheritance(fixed=dict(world="narrative", one_way=False))
    child = Plan(resolve("play", dict(estimator="sampled"), parent), None)
    with pytest.raises(InputError, match="two ways to speak learns only with"):
        child.check()


def test_the_flags_say_what_sentences_do():
    assert PlaySettings.uniqueness_top == TOP
    assert ", ".join(LANGUAGES) in flags_of(LearnSettings)["language"].help
