"""Users' own measures, agents and worlds, from the files in examples/."""

import ast
import json
import linecache
import shutil

import nbclient
import nbformat
import pytest
import torch
from tiny import ROOT, events, fails, forget_plugins, logged, outcome, stop_at

import egg_anaphora as ea
from egg_anaphora import analyse, learn, play, report, sweep

EXAMPLES = ROOT / "examples"
FILES = [EXAMPLES / name for name in ("homonymy.py", "transformer_sender.py", "gapping_world.py")]
PLUGINS = [f"--plugin={path}" for path in FILES]
MEASURE = "homonymy"
GRID = dict(world="gapping", n_things=2, sender_agent="transformer", hidden_size=12, embed_dim=8)
GRID |= dict(max_len=3, batch_size=32, rounds_per_epoch=96, n_epochs=2, n_threads=1)
FLAGS = [f"--{name}={value}" for name, value in GRID.items()]


@pytest.fixture(autouse=True)
def no_plugins():
    forget_plugins()
    yield
    forget_plugins()


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    root = tmp_path_factory.mktemp("swept")
    (root / "grid.json").write_text(json.dumps(GRID | {"random_seed": [0, 1]}))
    sweep.main([str(root / "grid.json"), *PLUGINS, f"--run_dir={root / 'runs'}", "--n_workers=1"])
    return root / "runs"


@pytest.fixture
def first(swept):
    return min(swept.glob("*-seed0"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_each_example_is_short_and_uses_only_public_names(path):
    nodes = list(ast.walk(ast.parse(text := path.read_text())))
    used = {n.attr for n in nodes if isinstance(n, ast.Attribute) and ast.unparse(n.value) == "ea"}
    imports = [ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)]
    assert [line for line in imports if "egg_anaphora" in line] == ["import egg_anaphora as ea"]
    assert used and used <= set(ea.__all__) and len(text.splitlines()) < 80


def test_play_resumes_exactly_but_not_without_the_plugins(first, tmp_path, capsys):
    flags = [*FLAGS, f"--run_dir={tmp_path}"]
    with pytest.MonkeyPatch.context() as patch:
        stop_at(patch, 2)
        fails(capsys, 130, play.main, [*PLUGINS, *flags])
    for lacking in range(len(FILES)):
        forget_plugins()
        others = PLUGINS[:lacking] + PLUGINS[lacking + 1 :]
        said = fails(capsys, 2, play.main, [*others, "--world=gapping", flags[-1]])
        assert f"--plugin {FILES[lacking].name}" in said
    assert "give the --plugin" in fails(capsys, 2, play.main, flags)
    play.main([*PLUGINS, *flags])
    assert outcome(tmp_path) == outcome(first)


def test_the_measure_is_logged_kept_and_analysed_with_or_without_its_plugin(first, capsys):
    key, result = f"measures/{MEASURE}", json.loads((first / "result.json").read_text())
    assert any(name.startswith(key) for name in logged(first)[-1])
    assert any(tag.startswith(f"test/{key}") for tag in events(first).Tags()["scalars"])
    for plugins in ([], PLUGINS):
        analyse.main([str(first), "--json", *plugins])
        analysed = json.loads(capsys.readouterr().out)
        assert analysed["measures"] == result["measures"] and result["measures"][MEASURE]
        assert list(analysed["links"]) == ["verb2=verb1"]


def test_a_report_needs_no_plugin(swept, undrawn):
    report.main([str(swept)])
    page, results = (swept / "report.html").read_text(), ea.load_results(swept)
    assert MEASURE in page and "often they do the same" in page and "transformer" in page
    assert len(results) == 2 and results.filter(like=f"measures/{MEASURE}").notna().all(axis=None)
    assert f"measures/{MEASURE}" in (swept / "report/seeds.csv").read_text()


def test_a_folder_names_its_plugins_and_never_runs_them(first):
    with pytest.raises(ea.InputError, match="needs the sender transformer; give --plugin transf"):
        ea.load_run(first)
    agents = torch.load(first / "checkpoint.pt", weights_only=True)["agents"]
    assert {role: one["name"] for role, one in agents.items()} == dict(
        sender="transformer", receiver="generic"
    )
    run = ea.load_run(first, plugin=FILES)
    row = run.to_frame().iloc[7]
    assert run.speak(list(row[run.roles.names])) == [*map(int, row.signal.split())]


def edited(folder, number, old, new):
    """The three plugins, of which one has been edited."""
    text = FILES[number].read_text()
    assert old in text
    (path := folder / FILES[number].name).write_text(text.replace(old, new))
    return [path if file == FILES[number] else file for file in FILES]


@pytest.mark.parametrize(
    ("number", "old", "new", "part"),
    [
        (0, "return ", "return 1 * ", "measure homonymy"),
        (1, "return ", "return 1 * ", "sender transformer"),
        (2, '"Ann"', '"Ann1"', "world gapping"),
        (2, "rate = self.same_verb_rate", "rate = 1 - self.same_verb_rate", "world gapping"),
    ],
)
def test_an_edited_plugin_is_refused_until_that_edit_is_accepted(
    first, tmp_path, capsys, monkeypatch, number, old, new, part
):
    monkeypatch.setattr("egg_anaphora.runs.plugins._harmless_edits", set())
    folder, files = shutil.copytree(first, tmp_path / "run"), edited(tmp_path, number, old, new)
    if number:
        with pytest.raises(ea.InputError, match=f"the {part} has been edited"):
            ea.load_run(folder, plugin=files)
    else:  # a measure is not needed for opening a run
        ea.load_run(folder, plugin=files)
        assert f"the {part} has been edited" in capsys.readouterr().err
    analyse.main([str(folder), "--json", f"--plugin={files[number]}"])

    (folder / "result.json").unlink()
    flags = [*FLAGS, *(f"--plugin={path}" for path in files), f"--run_dir={folder}"]
    said, _, line = fails(capsys, 2, play.main, flags).partition("add this line after it: ")
    assert f"the {part} has been edited" in said
    files[number].write_text(f"{files[number].read_text()}\n{line}\n")
    play.main(flags)
    assert outcome(folder) == outcome(first)  # the run has its own dataset

    (folder / "result.json").unlink()
    files[number].write_text(files[number].read_text().replace(new, new.replace("1", "2")))
    assert "has been edited" in fails(capsys, 2, play.main, flags)


def test_what_a_plugin_does_not_use_may_change(first, tmp_path):
    files = edited(
        tmp_path, 1, "import egg_anaphora as ea\n", "import egg_anaphora as ea\n\nX = 1\n"
    )
    assert ea.load_run(first, plugin=files).epoch == 2


CELL = """
import torch, egg_anaphora as ea
SCALE, calls = 1.0, []
def scaled(x):
    return x * SCALE
@ea.agent("bag", role="receiver")
class Bag(ea.Receiver):
    def __init__(self, dataset, settings):
        super().__init__(dataset, settings)
        self.shape = len(dataset.roles.told), len(dataset.words)
        self.bag = torch.nn.EmbeddingBag(settings.vocab_size, self.shape[0] * self.shape[1])
    def logits(self, signals, context):
        calls.append(len(signals))
        return scaled(self.bag(signals).unflatten(1, self.shape))
"""


@pytest.mark.parametrize("has_source", [True, False], ids=["notebook", "prompt"])
def test_a_cell_may_be_run_again_but_not_edited(tmp_path, monkeypatch, has_source):
    variables = {"__name__": "__main__"}

    def run_cell(text):
        name = f"<cell {len(linecache.cache)}>"
        if has_source:  # as IPython keeps it
            monkeypatch.setitem(
                linecache.cache, name, (len(text), None, text.splitlines(True), name)
            )
        exec(compile(text, name, "exec"), variables)

    run_cell(CELL)
    sizes = dict(n_subjects=3, n_verbs=3, hidden_size=8, max_len=2, n_epochs=1, rounds_per_epoch=64)
    ea.train(receiver_agent="bag", run_dir=tmp_path, **sizes)
    assert variables["calls"]
    for edit in (
        "SCALE = 2.0",
        "def scaled(x):\n    return x + SCALE",
        CELL.replace("len(sig", "(sig"),
    ):
        run_cell(CELL)
        assert ea.load_run(tmp_path).epoch == 1
        run_cell(edit)
        with pytest.raises(ea.InputError, match="the receiver bag has been edited"):
            ea.load_run(tmp_path)


def test_the_transformer_learns_to_speak_and_then_plays(tmp_path):
    flags = ["--n_epochs=2", "--rounds_per_epoch=6400", "--batch_size=64", "--lr_decay=0.5"]
    flags += ["--language=pronoun", "--n_subjects=3", "--n_verbs=3", "--lr=0.003", "--speaker"]
    learn.main([PLUGINS[1], "--sender_agent=transformer", *flags, f"--run_dir={tmp_path}/a"])
    run = ea.train(
        start_from=tmp_path / "a", n_epochs=1, rounds_per_epoch=256, run_dir=tmp_path / "b"
    )
    assert run.result["still_spoken"]["train"] > 0.8


def test_a_receiver_and_a_measure_from_a_notebook(tmp_path):
    @ea.agent("bag", role="receiver")
    class Bag(ea.Receiver):
        def __init__(self, dataset, settings):
            super().__init__(dataset, settings)
            self.shape = len(dataset.roles.told), len(dataset.words)
            size = self.shape[0] * self.shape[1]
            self.bag = torch.nn.EmbeddingBag(settings.vocab_size, size, mode="sum", padding_idx=0)

        def logits(self, signals, context):
            return self.bag(signals).unflatten(1, self.shape)

    @ea.measure("n_rows")
    def n_rows(language):
        return len(language.meanings)

    sizes = dict(n_subjects=3, n_verbs=3, hidden_size=8, n_epochs=1, rounds_per_epoch=256)
    run = ea.train(receiver_agent="bag", run_dir=tmp_path, **sizes)
    assert run.result["measures"] == {"n_rows": 81} and isinstance(run.receiver, Bag)
    assert run.probabilities([1, 2]) == run.probabilities([2, 1]) != run.probabilities([1])


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("import egg_anaphora as ea\nea.nothing", "line 2"),
        ("def f(:", "SyntaxError"),
        ("import egg_anaphora as ea\nea.agent('generic')(lambda: 0)", "is a built-in agent"),
    ],
)
def test_a_faulty_plugin_gets_one_line(tmp_path, capsys, code, said):
    (tmp_path / "mine.py").write_text(code)
    assert said in fails(capsys, 2, play.main, [f"--plugin={tmp_path / 'mine.py'}"])


def test_the_notebook_trains_plots_and_talks(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(EXAMPLES / "first_run.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = json.dumps(outputs)
    assert "image/png" in shown and "Test accuracy</th>" in shown and '"mode"' not in shown
    assert "is understood as Mary sits and Mary reads" in shown
