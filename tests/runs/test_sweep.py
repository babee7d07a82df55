import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import fake_runs
import pytest

from egg_anaphora import sweep
from egg_anaphora.runs.archives import write_archive
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.runs.parsing import read_flags
from egg_anaphora.runs.plan import Plan
from egg_anaphora.runs.run_names import run_name
from egg_anaphora.runs.sweeping import grids, slurm
from egg_anaphora.runs.sweeping.jobs import plan
from egg_anaphora.runs.sweeping.monitor import Monitor, _progress_of
from egg_anaphora.runs.sweeping.worker import run_game

ROOT = Path(__file__).parents[2]
TINY = {"n_subjects": 3, "n_verbs": 3, "hidden_size": 16, "engine": "builtin"}
PLAY = TINY | {"n_epochs": 20, "rounds_per_epoch": 256, "random_seed": [0, 1]}
LEARN = TINY | {"n_epochs": 2, "language": "pronoun"}
posix = pytest.mark.skipif(os.name != "posix", reason="uses signals and process groups")


def write_grid(folder, content, name="grid.json"):
    path = folder / name
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return str(path)


def play_run(root, seed=0, **flags):
    """A finished run, where a sweep would have put it."""
    folder = RunFolder(fake_runs.play_run(root, seed, **flags))
    settings = folder.read_settings()
    write_archive(folder.dataset_path, settings.world.pack(Plan(settings, folder).dataset))
    return folder.path.rename(root / run_name(settings))


def jobs_of(grid, root):
    return plan([grids.read_grid(grid)], root)


def start(*params, executor="local"):
    """A sweep in a process group of its own, as a shell would start it."""
    return subprocess.Popen(
        [sys.executable, "-m", "egg_anaphora.sweep", f"--executor={executor}", *map(str, params)],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def members(group):
    """The living processes of a process group."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,pgid=,stat="], text=True)
    rows = map(str.split, listing.splitlines())
    return [int(pid) for pid, pgid, state in rows if int(pgid) == group and state[0] != "Z"]


def outcomes(root):
    names = "language.csv", "result.json", "metrics.jsonl"
    return {p.relative_to(root): p.read_bytes() for n in names for p in root.glob(f"*/{n}")}


def refusal(capsys, *params):
    with pytest.raises(SystemExit) as stop:
        sweep.main([*map(str, params)])
    assert stop.value.code == 2
    return capsys.readouterr().err


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """A play run and a learn run, trained in this process from a sweep's command lines."""
    folder = tmp_path_factory.mktemp("unbroken")
    sources = write_grid(folder, PLAY | {"random_seed": 0}), write_grid(folder, LEARN, "learn.json")
    for job in plan([*map(grids.read_grid, sources)], folder / "runs"):
        run_game(job.settings.game, job.params)
    return sources, folder / "runs"


def test_a_grid_expands_in_nests_order_and_drops_false_switches(tmp_path):
    grid = {"n_epoch": 3, "shared_embeddings": [False, True], "length_cost": [0, 0.15]}
    assert list(grids.read_grid(write_grid(tmp_path, grid)).commands()) == [
        ["--n_epochs=3", "--length_cost=0"],
        ["--n_epochs=3", "--length_cost=0.15"],
        ["--n_epochs=3", "--shared_embeddings", "--length_cost=0"],
        ["--n_epochs=3", "--shared_embeddings", "--length_cost=0.15"],
    ]


@pytest.mark.egg
def test_shipped_grids_expand_as_in_nest():
    from egg.nest.common import sweep as nest

    assert grids.shipped_grids()
    for name, path in grids.shipped_grids().items():
        assert list(grids.read_grid(name).commands()) == nest(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_grid_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "grid.json"
    path.write_bytes('{\r\n"language": "pronoun"\r\n}\r\n'.encode(encoding))
    grid = grids.read_grid(str(path))
    assert (grid.game, grid.values) == ("learn", {"language": ["pronoun"]})


@pytest.mark.parametrize(
    ("grid", "said"),
    [
        ('{"max_len": 3,\n}', "is not JSON"),
        ("", "is not JSON"),
        ("[1, 2]", "one JSON object"),
        ("[" * 100_000, "grid"),
        ('{"max_len": 3, "max_len": 4}', "sets max_len twice"),
        ({"n_epoch": 3, "n_epochs": 4}, "sets n_epochs twice"),
        ({"lenght_cost": 1}, "did you mean length_cost?"),
        ({"--length_cost": 1}, "did you mean length_cost?"),
        ({"seeds": [0, 1]}, "did you mean random_seed?"),
        ('{"shared_embeddings": [False, True]}', "lower case"),
        ({"help": True}, "has no flag 'help'"),
        ({"max_len": []}, "empty list"),
        ({"max_len": 2.5}, "2.5"),
        ({"max_len": None}, "can't be null"),
        ({"max_len": False}, "can't be false"),
        ({"max_len": [[1, 2]]}, "can't be [1, 2]"),
        ({"shared_embeddings": "false"}, "without quotes"),
        ({"max_len": [5, 0]}, "--max_len 0 leaves no room"),
        ('{"length_cost": NaN}', "is no number"),
        ({"n_subjects": [15, 3], "n_meanings": 20_000}, "is more than the 2025 sentences"),
        ({"update_freq": [1, 100_000]}, "nothing would be learned"),
        ({"language": "pronoun", "n_subjects": 300}, "have forms for 276 words"),
        ({"language": "pronoun", "length_cost": 1}, "learn has no flag 'length_cost'"),
        ({"load_from_checkpoint": "no/such.pt"}, "was not found"),
        ({"label": ["a", "b"]}, "several labels"),
        ({"start_from": "no/such"}, "was not found"),
        ({"run_dir": "x"}, "give sweep a --run_dir"),
        ({"engine": ["auto", "builtin"]}, "differ only in engine"),
        (dict.fromkeys(["random_seed", "data_seed", "n_epochs"], list(range(999))), "the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_grid_is_refused_before_anything_is_written(tmp_path, capsys, grid, said):
    good, bad = write_grid(tmp_path, {}, "good.json"), write_grid(tmp_path, grid)
    message = refusal(capsys, good, bad, "--run_dir", tmp_path / "runs", "--executor=local")
    assert said in message and message.count("\n") == 1
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--n_workers=0"], "--n_workers"),
        (["--partition=gpu"], "--partition is for Slurm"),
        (["--sbatch=a=1\nrm x"], "like account=lab"),
        (["--sbatch=job_name=x"], "sets job_name itself"),
        (["--timeout_min=1"], "use 5 or more"),
        (["--sbatch=time=4:59"], "use 5 or more"),
        (["--sbatch=time=1:00:00", "--timeout_min=9"], "set the same thing"),
        (["--run_dir=~nosuchuser/runs"], "names no user"),
        (["--copy_grids=~nosuchuser"], "names no user"),
        (["~nosuchuser/grid.json"], "names no user"),
        (["--game=learn"], "--language"),
        (["--run_dir="], "--run_dir is required"),
        (["absent.json"], "there is no grid absent.json"),
    ],
)
def test_bad_flags_are_refused(tmp_path, capsys, flags, said):
    params = [write_grid(tmp_path, {}), "--run_dir", tmp_path / "runs", "--executor=local"]
    assert said in refusal(capsys, *params, *flags)
    assert not (tmp_path / "runs").exists()


def test_a_folder_that_is_another_runs_or_in_use_is_refused(tmp_path, capsys):
    params = write_grid(tmp_path, {}), "--run_dir", tmp_path, "--executor=local"
    folder = RunFolder(play_run(tmp_path))
    folder.result_path.write_text("{")
    assert "result.json is damaged" in refusal(capsys, *params)
    folder.result_path.unlink()
    with folder.claim():
        assert "another process is using" in refusal(capsys, *params)
    folder.config_path.write_text(
        json.dumps(folder.read_config() | {"max_len": 3, "given": ["max_len"]})
    )
    assert "--max_len is 3 there" in refusal(capsys, *params)


def test_a_dry_run_lists_each_distinct_run_with_its_state(tmp_path, capsys):
    root = tmp_path / "my runs"
    play_run(root, 0)
    (play_run(root, 1) / "result.json").unlink()
    grid = write_grid(tmp_path, {"random_seed": [0, 1, 2, 2]})
    sweep.main([grid, "--run_dir", str(root), grid, "--dry_run"])
    *lines, summary = capsys.readouterr().out.splitlines()
    assert [line.split("# ")[1] for line in lines] == ["finished", "unfinished", "new"]
    assert lines[2].startswith("python -m egg_anaphora.play --random_seed=2 --n_threads=1 '--run")
    assert summary.endswith("1 finished, 1 to resume, 1 new")
    assert len(list(root.iterdir())) == 2


def test_runs_take_a_given_label_or_keep_theirs_or_take_their_narrowest_grids(tmp_path, capsys):
    root = tmp_path / "runs"
    bare, named = play_run(root, max_len=3), play_run(root, max_len=4, label="mine")
    wide = write_grid(tmp_path, {"max_len": [3, 4, 5, 6, 7]}, "wide.json")
    narrow = write_grid(tmp_path, {"max_len": 5, "random_seed": list(range(9))}, "narrow.json")
    own = write_grid(tmp_path, {"max_len": [6, 8, 9], "label": "-long"})
    jobs = plan([*map(grids.read_grid, [wide, narrow, own])], root)[:5]
    labels = [read_flags("play", job.params)["label"] for job in jobs]
    assert labels == ["wide", "mine", "narrow", "-long", "wide"]

    def sweep_finished(grid, *flags):
        sweep.main([write_grid(tmp_path, grid, "both.json"), f"--run_dir={root}", *flags])
        return [RunFolder(run).read_config()["label"] for run in (bare, named)]

    assert sweep_finished({"max_len": [3, 4]}, "--dry_run") == [None, "mine"]
    assert sweep_finished({"max_len": [3, 4]}) == ["both", "mine"]
    assert sweep_finished({"max_len": [3, 4], "label": "new"}) == ["new", "new"]


def test_a_dry_run_needs_no_folder_and_a_whole_float_is_an_integer(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    grid = write_grid(tmp_path, '{"hidden_size": [16.0, 16], "n_meanings": 1e4, "lr": 1.0}')
    sweep.main([grid, "--dry_run"])
    line, summary = capsys.readouterr().out.splitlines()
    assert "--hidden_size=16 --n_meanings=10000 --lr=1.0 " in line and "1 run in runs" in summary
    assert os.listdir() == ["grid.json"]


@pytest.mark.parametrize("flag", ["--gpus=1", "--sbatch=gres=gpu:1", "--sbatch=gpus-per-task=1"])
def test_a_job_that_asks_for_a_gpu_insists_on_it(tmp_path, capsys, flag):
    params = f"--run_dir={tmp_path}", "--dry_run", flag
    sweep.main([write_grid(tmp_path, {}), *params])
    assert "--device=cuda" in capsys.readouterr().out
    assert "--no_cuda" in refusal(capsys, write_grid(tmp_path, {"no_cuda": True}), *params)


def test_time_limits_are_read_as_sbatch_reads_them():
    limits = {"90": 90, "9:30": 9.5, "2:05:00": 125, "1-2": 1560, "1-2:03": 1563, "UNLIMITED": 0}
    assert {text: slurm.minutes({"time": text}) for text in limits} == limits


@pytest.mark.parametrize("value", [None, "x", [1], {"test": "x"}, {"test": 10**400}, float("nan")])
def test_files_of_the_wrong_shape_do_not_end_a_sweep(tmp_path, capsys, monkeypatch, value):
    monkeypatch.setenv("FORCE_COLOR", "1")
    (job,) = jobs_of(write_grid(tmp_path, {}), tmp_path)
    job.folder.mkdir()
    job.run.result_path.write_text(json.dumps({"accuracy": value, "warnings": []}))
    monitor = Monitor([job], n_runs=1)
    for line in (value, {"epoch": value, "acc": 1}, {"epoch": 1, "acc": value}):
        job.run.metrics_path.write_text(json.dumps(line) + "\n")
        monitor.refresh([job])
    monitor.ended(job, "ended", tmp_path)
    assert capsys.readouterr().out == f"[1/1] finished {job.name}\n"


def test_other_runs_in_the_folder_are_mentioned(tmp_path, capsys):
    play_run(tmp_path, 5)
    sweep.main([write_grid(tmp_path, {}), f"--run_dir={tmp_path}", "--dry_run"])
    assert "1 new; 1 other run there" in capsys.readouterr().out


def test_an_ended_run_is_shown_with_its_accuracy_and_what_its_name_hides(tmp_path, capsys):
    grid = TINY | {"subject_repeat_rate": [0.25, 0.5], "verb_repeat_rate": 0.5, "vocab_size": 10}
    job = jobs_of(write_grid(tmp_path, grid), tmp_path)[0]
    job.folder.mkdir()
    job.run.result_path.write_text(json.dumps({"accuracy": {"test": 0.5}, "warnings": ["[b]ad"]}))
    Monitor([job], n_runs=1).ended(job, "ended", tmp_path)
    shown = capsys.readouterr().out
    assert shown.endswith(" (subject_repeat_rate=0.25): test accuracy 50.0%\n  warning: [b]ad\n")


def test_shipped_grids_go_by_name_and_can_be_printed_and_copied(tmp_path, capsys):
    sweep.main(["learnability", "control", "efficiency", f"--run_dir={tmp_path}", "--dry_run"])
    out = capsys.readouterr().out
    assert (out.count("egg_anaphora.learn "), out.count("egg_anaphora.play ")) == (30, 20)
    sweep.main(["efficiency", "--print_grid"])
    printed = json.loads(capsys.readouterr().out)
    sweep.main(["--copy_grids", str(tmp_path)])
    assert json.loads((tmp_path / "efficiency.json").read_text()) == printed
    assert {path.stem for path in tmp_path.iterdir()} == set(grids.shipped_grids())
    (tmp_path / "control.json").write_text("mine")
    assert "exists and differs" in refusal(capsys, "--copy_grids", tmp_path)
    assert (tmp_path / "control.json").read_text() == "mine"


def test_a_sweep_whose_runs_all_finish_says_what_comes_next(tmp_path, capsys, monkeypatch):
    def run_locally(jobs, n_workers, monitor):
        monitor.ended(jobs[0], "ended", play_run(tmp_path))

    monkeypatch.setattr(sweep.local, "run_locally", run_locally)
    sweep.main([write_grid(tmp_path, {}), f"--run_dir={tmp_path}", "--executor=local"])
    *_, ended, last = capsys.readouterr().out.splitlines()
    assert ended.startswith("[1/1] finished play") and last.endswith(f".report {tmp_path}")


def test_a_job_that_left_slurms_queue_has_one_more_poll_to_show_a_result(tmp_path, monkeypatch):
    late, lost = jobs_of(write_grid(tmp_path, {"random_seed": [0, 1]}), tmp_path)

    def queues():
        yield from [{"1": "RUNNING", "2": "PENDING"}, None, {"2": "RUNNING"}]
        play_run(tmp_path)
        yield from [{}, {}]

    polls, monitor = queues(), Monitor([late, lost], n_runs=2)
    monkeypatch.setattr(slurm, "_queue", lambda folder: next(polls))
    monkeypatch.setattr(slurm, "LONGEST_POLL", 0)
    slurm._follow({late: "1", lost: "2"}, tmp_path, monitor)
    assert [text.partition("\n")[0] for text in monitor.failures] == [
        f"{lost.name}: Slurm job 2 ended"
    ]


def test_the_bars_show_each_runs_epoch_and_keep_names_as_text(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    (play_run(tmp_path, n_epochs=9) / "result.json").unlink()
    (job,) = jobs_of(write_grid(tmp_path, {"n_epochs": 9}), tmp_path)
    monitor = Monitor([job], n_runs=5)
    with monitor.shown:
        monitor.refresh([job])
    monitor.ended(job, "exit status 1", Path("[red]log"))
    out = capsys.readouterr().out
    assert "epoch 3/9, 99.0%" in out and "4/5 runs" in out and "see [red]log" in out


def test_a_bar_follows_a_run_through_its_generations(tmp_path):
    (job,) = jobs_of(write_grid(tmp_path, {"generations": 3}), tmp_path)
    job.folder.mkdir()
    assert _progress_of(job) == (0, "generation 1/3, starting")
    for stage in ("generation-1", "generation-2-learning"):
        play_run(tmp_path / "made", n_epochs=6).rename(job.folder / stage)
    (job.folder / stage / "result.json").unlink()
    assert _progress_of(job) == (1.5 / 5, "generation 2/3 learning, epoch 3/6, 99.0%")


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        ("Traceback\nMemoryError: no room\nsrun: error: task 0\n", ": MemoryError: no room"),
        ("slurmstepd: error: CANCELLED\n", ": slurmstepd: error: CANCELLED"),
        ('{"epoch": 1}\n', ""),
    ],
)
def test_a_failure_quotes_the_latest_attempt_only(tmp_path, attempt, cause):
    (job,) = jobs_of(write_grid(tmp_path, {}), tmp_path)
    log = tmp_path / "log"
    log.write_text(f"# play []\nerror: an old one\n# play []\n{attempt}")
    monitor = Monitor([job], n_runs=1)
    monitor.ended(job, "ended", log)
    assert monitor.failures == [f"{job.name}: ended{cause}\n    log: {log}"]


def test_a_sweep_runs_both_games_and_then_leaves_them_alone(unbroken, capsys):
    sources, root = unbroken
    configs = [RunFolder(path).read_config() for path in sorted(root.iterdir())]
    assert [(c["game"], c["random_seed"], c["n_threads"]) for c in configs] == [
        ("learn", 0, 1),
        ("play", 0, 1),
    ]
    before = {path: path.stat().st_mtime_ns for path in root.rglob("*")}
    sweep.main([*sources, f"--run_dir={root}"])
    assert "2 finished, 0 to resume, 0 new" in capsys.readouterr().out
    assert before == {path: path.stat().st_mtime_ns for path in root.rglob("*")}


@posix
def test_stops_and_failures_leave_no_worker_and_end_in_the_unbroken_result(unbroken, tmp_path):
    sources, reference = unbroken
    killed_grid = write_grid(tmp_path, PLAY | {"random_seed": 1}, "killed.json")
    failing_grid = write_grid(tmp_path, LEARN | {"random_seed": 1}, "failing.json")
    all_grids = killed_grid, *sources, failing_grid
    killed, resumed, _, failing = plan([*map(grids.read_grid, all_grids)], tmp_path)
    flags, log = ("--run_dir", tmp_path, "--n_workers=1"), resumed.folder / "sweep.log"

    # Neither of these waits for a worker to load torch.
    process = start(*sources, *flags, "--n_workers=2")
    wait_for(lambda: log.exists() and len(members(process.pid)) == 3)
    os.killpg(process.pid, signal.SIGINT)
    assert "the same command goes on" in process.communicate()[1]
    assert process.returncode == 130 and not members(process.pid)
    log.unlink()
    process = start(*sources, *flags)
    wait_for(log.exists)
    process.kill()
    process.communicate()
    wait_for(lambda: not members(process.pid))
    assert not resumed.run.checkpoint_path.exists()

    process = start(*sources, *flags)
    wait_for(resumed.run.checkpoint_path.exists)
    process.terminate()
    assert "the same command goes on" in process.communicate()[1]
    assert process.returncode == 143 and not members(process.pid)
    assert resumed.state == "unfinished"

    # One job is killed and one fails; the others finish all the same.
    (failing.folder / ".language.csv.part").mkdir(parents=True)
    log.unlink()
    process = start(*all_grids, *flags)
    process.stdout.close()  # as under `| head`
    wait_for((killed.folder / "sweep.log").exists)
    (worker,) = set(members(process.pid)) - {process.pid}
    if sys.platform == "linux":  # on Windows, NumPy would hang on a stdin that is being read
        assert os.readlink(f"/proc/{worker}/fd/0") == os.devnull
        assert "libtorch" not in Path(f"/proc/{process.pid}/maps").read_text()
    os.kill(worker, signal.SIGKILL)
    err = process.stderr.read()
    assert process.wait() == 1
    assert "2 of 4 runs failed" in err and f"{killed.name}: killed by signal 9" in err
    assert f"{failing.name}: exit status 1: error: could not write" in err
    assert f"log: {failing.folder / 'sweep.log'}" in err
    assert '"epoch": 1}' not in log.read_text()  # resumed, not begun again
    assert (
        outcomes(reference).items() <= outcomes(tmp_path).items() and len(outcomes(reference)) == 6
    )


@pytest.fixture
def cluster():
    if not slurm.on_cluster():
        pytest.skip("no Slurm answers here")


def queued():
    command = ["squeue", "--me", "--array", "--noheader", "--format=%i"]
    return subprocess.check_output(command, text=True).split()


def job_id(job):
    return (job.folder / slurm.JOB_ID_FILE).read_text().strip()


@pytest.mark.slurm
def test_on_slurm_a_preempted_job_resumes_and_equals_a_local_sweep(cluster, tmp_path):
    grid = write_grid(tmp_path, PLAY | {"n_epochs": 150})
    first, second = jobs_of(grid, tmp_path / "on slurm")
    params = grid, "--run_dir", first.folder.parent

    process = start(*params, executor="auto")
    wait_for(first.run.checkpoint_path.exists)
    job_ids = job_id(first), job_id(second)
    assert [one.split("_")[1] for one in job_ids] == ["0", "1"]  # one array
    subprocess.run(["scancel", "--signal=USR2", job_ids[0]], check=True)  # as before a preemption
    process.kill()  # as when a login is lost; the next sweep must follow the same jobs
    assert "Running on Slurm" in process.communicate()[0]

    process = start(*params, executor="auto")
    assert process.communicate()[1] == "" and process.returncode == 0
    assert (job_id(first), job_id(second)) == job_ids
    log = (first.folder.parent / ".slurm" / f"{job_ids[0]}_0_log.out").read_text()
    _, before, after = log.split("# play ")
    assert '"epoch": 1}' in before and '"epoch": 150}' not in before
    assert '"epoch": 1}' not in after and '"epoch": 150}' in after

    sweep.main([grid, f"--run_dir={tmp_path / 'local'}", "--executor=local", "--n_workers=1"])
    assert outcomes(first.folder.parent) == outcomes(tmp_path / "local")
    assert len(outcomes(tmp_path / "local")) == 6


@pytest.mark.slurm
def test_on_slurm_a_failure_is_named_and_ctrl_c_cancels_the_jobs(cluster, tmp_path, capsys):
    grid = write_grid(tmp_path, LEARN)
    message = refusal(capsys, grid, "--run_dir", tmp_path, "--partition=no_such_partition")
    assert "Slurm refused the jobs" in message
    (job,) = jobs_of(grid, tmp_path)
    (job.folder / ".language.csv.part").mkdir(parents=True)
    process = start(grid, "--run_dir", tmp_path, executor="slurm")
    err = process.communicate()[1]
    assert process.returncode == 1 and job.name in err and "could not write" in err
    assert "could not write" in Path(err.split("log: ")[1].splitlines()[0]).read_text()

    grid = write_grid(tmp_path, PLAY | {"n_epochs": 100_000})
    jobs = jobs_of(grid, tmp_path)
    process = start(grid, "--run_dir", tmp_path, executor="slurm")
    wait_for(jobs[0].run.checkpoint_path.exists)
    os.killpg(process.pid, signal.SIGINT)
    process.communicate()
    assert process.returncode == 130
    assert not set(map(job_id, jobs)) & set(queued())


@pytest.mark.slurm
def test_on_slurm_sbatch_options_win_and_jobs_outlive_the_reader(cluster, tmp_path):
    grid = write_grid(tmp_path, LEARN | {"random_seed": [0, 1]})
    jobs = jobs_of(grid, tmp_path)
    options = "--sbatch=time=1:30:00", "--sbatch=cpus-per-task=2"
    process = start(grid, "--run_dir", tmp_path, *options, executor="slurm")
    assert "Running on Slurm" in process.stdout.readline()
    process.stdout.close()  # as under `| head -1`
    wait_for((jobs[1].folder / slurm.JOB_ID_FILE).exists)
    asked = ["squeue", "--noheader", "--format=%l %c", f"--jobs={job_id(jobs[1])}"]
    assert subprocess.check_output(asked, text=True).split() == ["1:30:00", "2"]
    assert process.wait() == 0 and all(job.run.finished for job in jobs)


@pytest.mark.slurm
@pytest.mark.parametrize("executor", ["auto", "slurm"])
def test_a_sweep_runs_inside_a_job_of_several_tasks(cluster, tmp_path, executor):
    grid = write_grid(tmp_path, LEARN)
    command = [sys.executable, "-m", "egg_anaphora.sweep", grid, f"--run_dir={tmp_path}"]
    job = ["sbatch", "--wait", "--ntasks=2", "--overcommit", f"--output={tmp_path / 'out'}"]
    wrapped = f"--wrap={shlex.join(command)} --executor={executor}"
    status = subprocess.run([*job, wrapped], cwd=ROOT).returncode
    out = (tmp_path / "out").read_text()
    assert status == 0 and ("Running here" in out) == (executor == "auto"), out
    logs = [*tmp_path.glob("*/sweep.log"), *tmp_path.glob(".slurm/*_log.out")]
    assert [log.read_text().count("# learn ") for log in logs] == [1]
