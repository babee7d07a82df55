"""Which run a command asks for, and what each of its stages is given."""

import itertools
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import fails, outcome, planned, read_json, shorten_lessons, stop_at

from egg_anaphora import InputError, learn, load_run, play
from egg_anaphora.flags import WORLD, types_of
from egg_anaphora.runs.config import from_config, to_config
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.runs.plan import stored_plan
from egg_anaphora.runs.resolving import resolve
from egg_anaphora.runs.run_names import run_name
from egg_anaphora.runs.training import device as machine

SHORT = ["--rounds_per_epoch=64", "--batch_size=32", "--n_epochs=1", "--n_threads=1"]
SMALL = [*SHORT, "--n_subjects=3", "--n_verbs=3", "--max_len=3", "--hidden_size=8"]
HANDED_DOWN = ["--generations=2", "--generation_epochs=1", "--generation_sample=20"]
CONTEXTS = [
    ("play", {}),
    ("play", dict(generations=3)),
    ("play", dict(generations=2, lr=0.001, mode="gs", length_cost=0.1)),
    ("play", dict(recipe="paper", rounds_per_epoch=100)),
    ("play", dict(world="discourse", generations=2, sender_cell="lstm")),
    ("play", dict(world="table.csv", context=1)),
    ("play", dict(start_from="parent", generations=2)),
    ("learn", dict(language="pronoun", speaker=True)),
    ("learn", dict(language="pro_drop", world="discourse")),
]


def other_value(resolved, name):
    spec, value = resolved.flags()[name], resolved.values()[name]
    kind = (types_of(type(resolved)) | types_of(type(resolved.world)))[name]
    if kind is bool:
        return not value
    if spec.choices:
        return [choice for choice in spec.choices if choice != value][-1]
    if kind is str:
        return dict(generic="attending", attending="generic").get(value)
    return max(2, 2 * (value or 0)) if kind is int else (value or 0.2) / 2


@settings(max_examples=150)
@given(st.sampled_from(CONTEXTS), st.data())
def test_spelling_out_any_defaults_changes_nothing(context, data):
    game, given = context
    plain = resolve(game, given)
    names = data.draw(st.sets(st.sampled_from(sorted(plain.values()))))
    spelt = resolve(game, {name: plain.values()[name] for name in names} | given)
    assert to_config(spelt) == to_config(plain) and run_name(spelt) == run_name(plain)
    assert to_config(from_config(to_config(plain))) == to_config(plain)


@pytest.mark.parametrize("context", [{}, dict(mode="gs"), dict(world="discourse")])
def test_every_accepted_flag_reaches_each_stage_that_it_concerns(context):
    context, n_accepted = context | dict(generations=2, length_cost=0.1), 0
    plain = resolve("play", context)
    lessons = "hidden_size embed_dim sender_cell receiver_cell sender_agent receiver_agent mode "
    lessons += "temperature shared_embeddings optimizer precision plain_step validation_freq"
    renamed = dict(generation_sample="sample_size", generation_epochs="n_epochs")
    for name in plain.identity():
        try:
            changed = resolve("play", context | {name: (value := other_value(plain, name))})
            changed.check_effects()
        except InputError:
            continue
        if value is None:
            continue
        n_accepted += 1
        assert changed.identity()[name] == value and run_name(changed) != run_name(plain)
        lesson, later = (stage.values() for stage in changed.offspring)
        if name in renamed or name in lessons.split() or plain.flags()[name].about == WORLD:
            assert lesson[renamed.get(name, name)] == value, name
        is_initial = "_init_" in name or name == "update_gate_bias"
        if not (is_initial or name.startswith("generation") or name == "keep_case"):
            assert later[name] == value, name
    assert n_accepted > 45


def test_a_spelt_out_rate_gives_the_same_generations(tmp_path, monkeypatch):
    shorten_lessons(monkeypatch)
    for name, flags in dict(plain=[], spelt=["--lr=0.0035", "--precision=auto"]).items():
        play.main([*SMALL, *HANDED_DOWN, *flags, f"--run_dir={tmp_path / name}"])
        assert read_json(tmp_path / name / "generation-2/config.json")["lr"] == 0.0005
    assert outcome(tmp_path / "plain") == outcome(tmp_path / "spelt")
    play.main([*SMALL, *HANDED_DOWN, "--precision=auto", f"--run_dir={tmp_path / 'plain'}"])


def test_generations_resume_with_their_threads_and_without_their_table(
    tmp_path, capsys, monkeypatch
):
    shorten_lessons(monkeypatch)
    table = write_table(tmp_path / "table.csv")
    flags = [*SHORT[:3], *HANDED_DOWN, "--hidden_size=8", "--plain_step", "--optimizer=adagrad"]
    flags += [f"--world={table}", f"--run_dir={tmp_path / 'run'}"]
    with pytest.MonkeyPatch.context() as patch:
        stop_at(patch, 1)
        fails(capsys, 130, play.main, [*flags, "--n_threads=1"])
    shutil.rmtree(tmp_path / "run/generation-1")  # as after a kill before that had begun
    table.unlink()
    monkeypatch.setattr("torch.get_num_threads", lambda: 2)
    play.main(flags)
    for stage in ("generation-1", "generation-2-learning", "generation-2"):
        config = read_json(tmp_path / "run" / stage / "config.json")
        assert (config["n_threads"], config["plain_step"], config["optimizer"]) == (
            1,
            True,
            "adagrad",
        )


@pytest.mark.parametrize(("is_faster", "chosen"), [(True, "bfloat16"), (False, "float32")])
def test_the_precision_that_auto_chose_is_recorded_and_kept(
    tmp_path, capsys, monkeypatch, is_faster, chosen
):
    monkeypatch.setattr(machine, "is_bfloat16_faster", lambda _: is_faster)
    flags = [*SMALL, "--n_epochs=2"]
    play.main([*flags, f"--run_dir={tmp_path / 'unbroken'}"])
    with pytest.MonkeyPatch.context() as patch:
        stop_at(patch, 2)
        fails(capsys, 130, play.main, [*flags, f"--run_dir={tmp_path / 'moved'}"])
    monkeypatch.setattr(machine, "is_bfloat16_faster", lambda _: not is_faster)
    play.main([*flags, f"--run_dir={tmp_path / 'moved'}"])
    assert read_json(tmp_path / "moved/config.json")["precision"] == chosen
    assert outcome(tmp_path / "moved") == outcome(tmp_path / "unbroken")


def test_a_gpu_takes_the_plain_path_in_float32(monkeypatch):
    monkeypatch.setattr(machine, "choose_device", lambda _: ("cuda", []))
    monkeypatch.setattr(machine, "is_bfloat16_faster", lambda _: True)
    on_gpu = machine.for_this_machine(resolve("play", {}), "builtin")[0]
    assert resolve("play", {}).may_be_tuned and not on_gpu.may_be_tuned
    assert on_gpu.precision == "float32"


def write_table(path, nouns=("Ann", "Bob", "Rose"), verbs=("sat", "rose"), reverse=False):
    rows = sorted(itertools.product(nouns, verbs, nouns, verbs), reverse=reverse)
    path.write_text("\n".join(map(",".join, [("subj1", "verb1", "subj2", "verb2"), *rows])))
    return path


def test_a_table_with_a_context_gets_attending_agents_and_keeps_rose_from_rose(tmp_path):
    table = f"--world={write_table(tmp_path / 'table.csv')}"
    plan = planned(table, "--context=1")
    assert set(plan.settings.agents().values()) == {"attending"}
    assert {"Rose", "rose"} <= set(plan.dataset.words) and not plan.source.notes
    assert set(planned(table).settings.agents().values()) == {"generic"}


PARENTS = {
    "paper": "--n_subjects=4 --n_verbs=4 --n_meanings=200 --data_seed=1 --wug_words=1 "
    "--length_cost=0.05 --channel_noise=0.1",
    "gs": "--n_subjects=3 --n_verbs=3 --mode=gs --temperature=3",
    "discourse": "--world=discourse --n_subjects=8 --n_verbs=2 --wug_words=2 --n_meanings=300 "
    "--noun_classes=2 --zipf=0.5",
    "table": "--world={table} --data_seed=2",
}


@pytest.fixture(scope="module")
def parents(tmp_path_factory):
    root = tmp_path_factory.mktemp("parents")
    table = write_table(root / "table.csv")
    for name, flags in PARENTS.items():
        flags = flags.format(table=table).split()
        play.main([*SHORT, "--hidden_size=8", "--max_len=3", *flags, f"--run_dir={root / name}"])
    return root


def told(dataset, *splits):
    """The clauses that are told in these splits, in words."""
    rows = dataset.meanings[[split in splits for split in dataset.splits], dataset.roles.n_known :]
    return {tuple(dataset.words[word] for word in row) for row in rows}


CHANGES = "data_seed=0 data_seed=3 n_meanings=150 n_meanings=256 wug_words=0 wug_words=2 "
CHANGES += "n_subjects=3 subject_repeat_rate=0.5 false_pairing context=2 world=paper random_seed=4"


@settings(max_examples=100)
@given(
    st.sampled_from(sorted(PARENTS)),
    st.sampled_from(["start_from", "load_from_checkpoint", "language"]),
    st.lists(st.sampled_from(CHANGES.split()), max_size=2),
)
def test_no_child_is_tested_on_what_its_parent_was_trained_on(parents, parent, way, changes):
    flags = [f"--{way}={parents / parent}", *(f"--{change}" for change in changes)]
    try:
        child = planned(*flags, game="learn" if way == "language" else "play").dataset
    except InputError:
        assert changes
        return
    trained = told(stored_plan(RunFolder(parents / parent)).dataset, "train")
    assert told(child, "test") and not trained & told(child, "validation", "test", "wug", "unseen")


def test_nor_on_what_its_grandparent_was(parents, tmp_path):
    learn.main([f"--language={parents / 'paper'}", "--speaker", *SHORT, f"--run_dir={tmp_path}/a"])
    play.main([f"--start_from={tmp_path}/a", *SHORT, f"--run_dir={tmp_path}/b"])
    checkpoint = f"--load_from_checkpoint={tmp_path}/b/checkpoint.pt"
    trained = told(load_run(parents / "paper").plan.dataset, "train")
    assert told(planned(checkpoint).dataset, "train") == trained
    with pytest.raises(InputError, match="would not be held out; leave out --wug_words"):
        planned(checkpoint, "--wug_words=0")


@pytest.mark.parametrize("change", [dict(reverse=True), dict(nouns=("Ann", "Bob"))])
def test_a_checkpoint_refuses_a_table_with_other_words(parents, tmp_path, change):
    table = write_table(tmp_path / "table.csv", **change)
    with pytest.raises(InputError, match="other words or roles, or another order"):
        planned(f"--load_from_checkpoint={parents / 'table'}", f"--world={table}")


def test_a_checkpoint_may_go_on_at_another_rate_of_repeats(parents):
    flags = f"--load_from_checkpoint={parents / 'paper'}", "--subject_repeat_rate=0.5"
    assert planned(*flags).dataset.frequencies is not None


@pytest.mark.parametrize("way", ["start_from", "load_from_checkpoint"])
@pytest.mark.parametrize("parent", sorted(PARENTS))
def test_a_child_has_its_parents_game_and_may_spell_it_out(parents, parent, way):
    origin, theirs = f"--{way}={parents / parent}", load_run(parents / parent).config
    plain = planned(origin)
    for name in ("length_cost", "channel_noise", "temperature", "mode", "max_len", "data_seed"):
        assert plain.settings.values()[name] == theirs[name]
    spelt = planned(origin, *PARENTS[parent].format(table=parents / "table.csv").split())
    assert spelt.settings == plain.settings and spelt.folder.path == plain.folder.path


def test_a_child_may_change_its_channel_but_not_its_world(parents):
    child = planned(f"--start_from={parents / 'gs'}", "--temperature=1", "--length_cost=0.2")
    assert (child.settings.temperature, child.settings.length_cost) == (1, 0.2)
    free = planned(f"--start_from={parents / 'paper'}", "--length_cost=0")
    assert free.settings.length_cost == 0
    assert free.folder.path != planned(f"--start_from={parents / 'paper'}").folder.path
    with pytest.raises(InputError, match="--zipf 1.0 does not fit"):
        planned(f"--start_from={parents / 'discourse'}", "--zipf=1")


def test_a_taught_speakers_temperature_is_the_one_that_it_plays_at(parents, tmp_path):
    flags = [f"--language={parents / 'gs'}", "--mode=gs", "--temperature=0.5", *SHORT]
    with pytest.raises(InputError, match="--temperature works only with --speaker"):
        planned(*flags, game="learn")
    learn.main([*flags, "--speaker", f"--run_dir={tmp_path}"])
    assert planned(f"--start_from={tmp_path}").settings.temperature == 0.5


@pytest.fixture(scope="module")
def rivals(tmp_path_factory):
    """A run, the same one trained again, and another seed's."""
    root = tmp_path_factory.mktemp("rivals")
    for name, seed in dict(first=0, again=0, other=1).items():
        play.main(
            [*SMALL, "--length_cost=0.01", f"--random_seed={seed}", f"--run_dir={root / name}"]
        )
    return root


@pytest.mark.parametrize("way", ["start_from", "load_from_checkpoint", "language"])
def test_a_parent_that_was_replaced_is_noticed_and_one_that_is_gone_is_not_missed(
    rivals, tmp_path, capsys, monkeypatch, way
):
    monkeypatch.chdir(tmp_path)
    command, flags = learn if way == "language" else play, [f"--{way}=parent", *SHORT]
    flags += ["--n_epochs=2"]
    for name in ("first", "again"):
        shutil.copytree(rivals / name, "parent")
        command.main(flags)
        shutil.rmtree("parent")
        command.main(flags)
    assert len(list(tmp_path.glob("runs/*"))) == 1
    shutil.copytree(rivals / "other", "parent")
    assert f"--{way} parent has changed" in fails(capsys, 2, command.main, flags)


def test_a_parent_that_was_taught_the_same_language_again_is_noticed(tmp_path, capsys):
    lesson = ["--language=pronoun", "--speaker", *SMALL[:6], f"--run_dir={tmp_path / 'parent'}"]
    child = [f"--start_from={tmp_path / 'parent'}", *SHORT, f"--run_dir={tmp_path / 'child'}"]
    learn.main(lesson)
    play.main(child)
    shutil.rmtree(tmp_path / "parent")
    learn.main([*lesson, "--lr=0.001"])
    assert "has changed" in fails(capsys, 2, play.main, child)
