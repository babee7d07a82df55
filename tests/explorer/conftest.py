"""Tiny runs, and a real browser that opens them."""

import functools
import itertools
import os
import shutil
import socket
import threading

import numpy as np
import pytest
from browsing import LAPTOP, assert_fits
from playwright.sync_api import expect, sync_playwright
from tiny import run

from egg_anaphora import learn, play
from egg_anaphora.display.explorer.server import server_for
from egg_anaphora.display.explorer.timeline import Timeline
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.stories.worlds.chains import ROLES

BROWSERS = "chromium", "chromium-browser", "google-chrome"
NOUNS = ["<img src=x onerror=alert(1)>", "R&D", "猫", "{{7*7}}", "Ann Lee", "Bob", "Eve", "Wug"]
NAMES = "Ada", "Omar", "Vera", "Ivan", "Mary", "John", "Lucy", "Paul", "Nina", "<i>Li.Bo"


def teach(folder, lines):
    """A run of a receiver who has hardly begun to learn this table."""
    table = folder.with_name("language.csv")
    table.write_text("\n".join(lines), encoding="utf-8")
    flags = "--n_threads=1 --n_epochs=1 --rounds_per_epoch=64 --hidden_size=16 --embed_dim=8"
    learn.main([f"--language={table}", f"--run_dir={folder}", *flags.split()])
    return folder


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """In the paper's world, with a checkpoint from before the length cost began."""
    flags = "--checkpoint_freq=1", "--lr=0.02", "--max_len=4", "--length_cost=0.01"
    cost = "--cost_deadline=0.5", "--cost_ramp=0.1"
    return run(tmp_path_factory.mktemp("played"), *flags, *cost)


@pytest.fixture(scope="session")
def discourse(tmp_path_factory):
    """A listener who was taught the Pronoun language."""
    world = "--world=discourse", "--n_subjects=8", "--n_verbs=2", "--wug_words=2"
    lessons = "--language=pronoun", "--receiver_agent=attending", "--hidden_size=32"
    pace = "--lr=0.02", "--lr_decay=0.5", "--weight_decay=0.2", "--rounds_per_epoch=2560"
    flags = *world, *lessons, *pace, "--n_meanings=2000"
    return run(tmp_path_factory.mktemp("discourse"), *flags, command=learn)


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    """No sender. Words and symbols look like markup, and the pronoun never serves the wug word."""
    folder, rng = tmp_path_factory.mktemp("<b>taught"), np.random.default_rng(0)
    lines = ["subj1,verb1,subj2,verb2,signal,split"]
    for a, b, c, d in itertools.product(range(8), "xyz", range(8), "xyz"):
        is_wug = a == c == NOUNS.index("Wug")
        second = "<i>she" if a == c and not is_wug else f"<n{c}>"
        split = rng.choice(["train", "validation", "test"], p=[0.7, 0.1, 0.2])
        signal = f"<n{a}> {b} {second} {d}"
        if (NOUNS[a], NOUNS[c]) != ("Bob", "Eve"):
            lines.append(f"{NOUNS[a]},{b},{NOUNS[c]},{d},{signal},{'wug' if is_wug else split}")
    return teach(folder / "<u>run", lines)


@pytest.fixture(scope="session")
def uneven(tmp_path_factory):
    """A noun has two forms, a sentence has two signals, and `hums` has no form as verb1."""
    rng, verbs = np.random.default_rng(0), ["sits", "runs", "naps", "eats", "hums"]
    lines = ["subj1,verb1,subj2,verb2,signal"]
    for a, b, c, d in itertools.product(range(6), verbs, range(6), verbs[:3]):
        for second in rng.permutation(["he" if a == c else f"n{c}", f"n{c}"]):
            verb = f"x{rng.integers(500)}" if b == "hums" else b
            lines.append(f"N{a},{b},N{c},{d},{rng.choice([*'nnm'])}{a} {verb} {second} {d}")
    return teach(tmp_path_factory.mktemp("uneven") / "run", lines)


@pytest.fixture(scope="session")
def scattered(tmp_path_factory):
    """As agents often speak: a noun is two symbols, anywhere in the signal. `he` is a pronoun."""
    rng, lines = np.random.default_rng(0), ["subj1,verb1,subj2,verb2,signal"]
    for a, b, c, d in itertools.product(range(6), "xyz", range(6), "xyz"):
        second = ["he"] if a == c else [f"p{c % 2}", f"q{c % 3}"]
        symbols = rng.permutation([f"m{a % 2}", f"n{a % 3}", b, *second, d.upper()])
        lines.append(f"N{a},{b},N{c},{d},{' '.join(symbols)}")
    return teach(tmp_path_factory.mktemp("scattered") / "run", lines)


@pytest.fixture(scope="session")
def stories(tmp_path_factory):
    """Agents who were taught `she` and `he` for the last clause's subject, unless its object has
    the same class, and silence for its object. A name begins with `n`, or now and then `m`.
    """
    folder, rng = tmp_path_factory.mktemp("stories"), np.random.default_rng(0)
    lines = ["text,clause,referent,role,class,signal,verb_bias"]
    for text in range(60):
        last = ()
        for clause in range(8):
            new = rng.permutation([name for name in range(len(NAMES)) if name not in last])
            subject = rng.choice([*last, new[0]])
            signal = f"n {subject}"
            if subject in last[1:]:
                signal = "[]"
            elif subject in last and (last[0] - last[1]) % 2:
                signal = "he" if subject % 2 else "she"
            last, bias = (subject, new[1]), rng.choice(["none", "subject", "object"])
            for who, role, said in zip(
                last, ROLES, (signal, f"{rng.choice([*'nnnm'])} {new[1]}"), strict=False
            ):
                lines.append(f"{text},{clause},{NAMES[who]},{role},{'fm'[who % 2]},{said},{bias}")
    (folder / "stories.csv").write_text("\n".join(lines))
    flags = "--world=narrative --memory=3 --wug_words=2 --hidden_size=32 --lr=0.02 --batch_size=64"
    flags += " --n_epochs=2 --rounds_per_epoch=6400 --checkpoint_freq=1 --n_threads=1"
    learn.main([f"--language={folder / 'stories.csv'}", f"--run_dir={folder}/run", *flags.split()])
    return folder / "run"


@pytest.fixture(scope="session")
def corpus_run(tmp_path_factory):
    """Half trained, so that a signal's reading still depends on the name on a card. There are ten
    texts of 15 clauses in Multi-CAST's format, and a mention's word tells its text and place.
    """
    folder, rng = tmp_path_factory.mktemp("corpus"), np.random.default_rng(0)
    lines = [["corpus", "text", "gword", "gloss", "graid", "gform", "ganim", "gfunc", "refind"]]
    for text, place in itertools.product(range(10), range(30)):
        where, who = ["made-up", f"t{text}"], 9 if place in (0, 25) else rng.integers(4)
        form = "f0" if place == 8 else ("np", "pro", "0")[place % 3]
        codes = [form, "1" if who == 3 else "h", "sp"[place % 2], str(1000 + who)]
        if place % 2:
            lines.append([*where, f"verb{place // 2}", "see-PST", "v:pred", "v", "", "pred", ""])
        else:
            lines.append([*where, "#", "#", "##", "##", "", "", ""])
        lines.append([*where, f"<i>t{text}.{place}", f"who{who}-ERG", form, *codes])
    (folder / "tales.tsv").write_text("\n".join(map("\t".join, lines)))
    flags = "--hidden_size=16 --batch_size=32 --lr=0.02 --rounds_per_epoch=1280 --n_epochs=1"
    flags += " --length_cost=0 --n_subjects=20 --memory=3 --wug_words=2 --n_threads=1"
    play.main([f"--corpus={folder / 'tales.tsv'}", f"--run_dir={folder}/run", *flags.split()])
    return folder / "run"


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, [os.environ.get("CHROMIUM", ""), *BROWSERS])), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "no Chromium is on PATH; install it, or set CHROMIUM to its path"
        )
    expect.set_options(timeout=30_000)  # only a failure takes that long
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="session")
def timeline_of():
    """A run is measured once, for all the tests that open it."""
    return functools.cache(lambda folder: Timeline(RunFolder(folder)))


@pytest.fixture(scope="package")
def serve(timeline_of):
    """The address of a run's explorer."""
    servers = {}

    def address(folder):
        if folder not in servers:
            with socket.create_server(("127.0.0.1", 0)) as listener:
                servers[folder] = server_for(timeline_of(folder), listener)
            threading.Thread(target=servers[folder].serve_forever, args=[0.05], daemon=True).start()
        return f"http://127.0.0.1:{servers[folder].port}/"

    yield address
    for server in servers.values():
        server.shutdown()


@pytest.fixture(scope="package")
def window(browser):
    return browser.new_page()


@pytest.fixture
def page(window, request):
    """No script fails on it, no dialog opens, nothing comes from elsewhere, and it fits."""
    page, faults, hosts = window, [], set()
    page.set_viewport_size({"width": getattr(request, "param", LAPTOP), "height": 700})
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "request": lambda asked: hosts.add(asked.url.split("/")[2].split(":")[0]),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    yield page
    page.unroute_all(behavior="ignoreErrors")
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert_fits(page)
    assert not faults and hosts == {"127.0.0.1"}
