"""The command, its server, and run folders of every kind."""

import re
import shutil
import signal
import socket
import urllib.error
import urllib.request

import pytest
from tiny import ROOT, contents, fails, run, spawn

from egg_anaphora import explore
from egg_anaphora.explorer.server import VIEWS, create_app
from egg_anaphora.storage.folder import RunFolder

RELEASED = ROOT / "tests" / "fixtures" / "format_1"


def opened(folder):
    client = create_app(RunFolder(folder)).test_client()
    return lambda **query: client.get("/", query_string=query, headers={"Wait": "yes"})


def test_the_command_serves_this_computer_only_until_it_is_interrupted(played):
    process = spawn("-m", "egg_anaphora.explore", played)
    try:
        (address,) = re.findall(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"Listener" in direct.open(address).read()
        with pytest.raises(urllib.error.HTTPError, match="400"):
            direct.open(urllib.request.Request(address, headers={"Host": "elsewhere.invalid"}))
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == ("", "") and process.returncode == 0
    finally:
        process.kill()


def test_a_bad_folder_or_port_is_one_message(played, tmp_path, capsys):
    assert "not a run folder" in fails(capsys, 2, explore.main, [str(tmp_path)])
    assert "--port 70000" in fails(capsys, 2, explore.main, [str(played), "--port=70000"])
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = f"--port={taken.getsockname()[1]}"
        assert "can't be used" in fails(capsys, 2, explore.main, [str(played), port])


@pytest.mark.parametrize("name", ["finished", "stopped", "learn_finished", "learn_stopped"])
def test_every_view_of_a_released_run_opens_and_nothing_is_written(name):
    before, get = contents(RELEASED / name), opened(RELEASED / name)
    for view in VIEWS:
        answer = get(view=view)
        assert answer.status_code == 200 and "data-pending" not in answer.text
        assert ("unfinished" in answer.text) == name.endswith("stopped")
    assert contents(RELEASED / name) == before


def test_the_last_generation_is_shown(tmp_path):
    flags = "--generations=2", "--generation_sample=32", "--generation_epochs=1", "--n_epochs=1"
    answer = opened(run(tmp_path / "chain", *flags))(view="verdicts")
    assert answer.status_code == 200 and "<h1>chain/generation-2</h1>" in answer.text


def test_a_bad_address_or_a_damaged_file_is_named_on_the_page(played, tmp_path):
    folder = shutil.copytree(played, tmp_path / "run")
    (folder / "checkpoint-2.pt").write_bytes(b"cut")
    (folder / "result.json").write_text('{"warnings": [], "swap": 1}')
    get = opened(folder)
    for query, cause in [
        (dict(subj1="sits"), "no word “sits” for subj1"),
        (dict(view="parts"), "no view “parts”"),
        (dict(epoch="2"), "checkpoint-2.pt"),
        (dict(view="verdicts"), "result.json is damaged"),
    ]:
        answer = get(**query)
        assert answer.status_code == 400 and cause in answer.text
    assert get().status_code == 200
