"""The command, its server, and run folders of every kind."""

import html
import re
import shutil
import signal
import socket
import urllib.error
import urllib.request
from urllib.parse import urlencode

import pytest
from tiny import ROOT, contents, fails, forget_plugins, read_json, spawn

from egg_anaphora import analyse, explore, play, report
from egg_anaphora.display.explorer.server import create_app
from egg_anaphora.display.explorer.timeline import Timeline
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.sentences.grammar.rendering import NO_LEXICON

RELEASED = ROOT / "tests" / "fixtures"
VIEWS = "talk", "lexicon", "verdicts"


def reader(timeline):
    client = create_app(timeline).test_client()
    return lambda query="": client.get("/" + html.unescape(query), headers={"Wait": "yes"})


def opened(folder):
    return reader(Timeline(RunFolder(folder)))


def said(text):
    """The Talk view's signal, as pieces with their glosses, or as one piece without."""
    shown = text[text.index('id="said"') : text.index('id="legend"')]
    return re.findall(r'<bdi class="symbols">(.*?)</bdi>(?: <bdi>(.*?)</bdi>)?', shown)


def repeats_of(timeline, link, count=8):
    """Some sentences in which a link holds, as queries."""
    pools = timeline.last.pools
    return ["?" + urlencode(pools.words(row)) for row in pools.rows[link][:count]]


def test_the_command_gives_the_answer_and_serves_this_computer_only(played):
    process = spawn("-m", "egg_anaphora.explore", played)
    try:
        line = process.stdout.readline()
        assert line.startswith(read_json(played / "result.json")["summary"])
        (address,) = re.findall(r"http://127\.0\.0\.1:\d+/", line)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"Receiver" in direct.open(address).read()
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
    folder = shutil.copytree(played, tmp_path / "run")
    (folder / "result.json").write_text('{"warnings": [], "swap": 1}')
    assert "result.json is damaged" in fails(capsys, 2, explore.main, [str(folder)])


@pytest.mark.parametrize(
    ("name", "views"),
    [
        ("format_1/finished", VIEWS),
        ("format_1/stopped", VIEWS),
        ("format_1/learn_finished", VIEWS),
        ("format_1/learn_stopped", VIEWS),
        ("format_3/narrative_stopped", ["story", "verdicts"]),
        ("format_3/corpus", ["people", "story", "verdicts"]),
    ],
)
def test_every_view_of_a_released_run_opens_and_nothing_is_written(name, views):
    before, get = contents(RELEASED / name), opened(RELEASED / name)
    for view in views:
        answer = get(f"?view={view}")
        assert answer.status_code == 200 and "data-pending" not in answer.text
        assert ("unfinished" in answer.text) == name.endswith("stopped")
    assert contents(RELEASED / name) == before


def test_a_run_of_a_users_world_and_agent_opens_with_its_plugins(tmp_path, capsys, request):
    request.addfinalizer(forget_plugins)
    files = "gapping_world.py", "transformer_sender.py"
    flags = "--world=gapping --n_things=2 --sender_agent=transformer --hidden_size=12 --embed_dim=8"
    flags += " --max_len=3 --batch_size=32 --rounds_per_epoch=32 --n_epochs=1 --n_threads=1"
    plugins = [f"--plugin={ROOT / 'examples' / name}" for name in files]
    play.main([*plugins, *flags.split(), f"--run_dir={tmp_path}"])
    get = opened(tmp_path)
    for view in VIEWS:
        assert "a repeated verb" in get(f"?view={view}").text
    assert "can’t occur" in get("?subj1=Ann&subj2=Ann").text
    forget_plugins()
    assert "give --plugin" in fails(capsys, 2, explore.main, [str(tmp_path)])


def test_the_last_generation_is_shown():
    page = opened(RELEASED / "format_2" / "generations")().text
    assert "<h1>generations/generation-2</h1>" in page


def test_a_bad_address_or_a_damaged_checkpoint_is_named_on_the_page(played, tmp_path):
    folder = shutil.copytree(played, tmp_path / "run")
    (folder / "checkpoint-2.pt").write_bytes(b"cut")
    get = opened(folder)
    for query, cause in [
        ("?subj1=sits", "no word “sits” for subj1"),
        ("?view=parts", "no view “parts”"),
        ("?drawn1=x", "must be a whole number"),
        ("?epoch=7", "only of 1, 2, 3, 4"),
        ("?epoch=2", "checkpoint-2.pt"),
    ]:
        answer = get(query)
        assert answer.status_code == 400 and cause in answer.text
    assert "at most 100" in get("?signal=" + "1+" * 101).text


@pytest.mark.parametrize("name", ["discourse", "uneven"])
def test_every_link_from_a_form_opens_a_sentence_with_that_form(name, timeline_of, request):
    get = reader(timeline_of(request.getfixturevalue(name)))
    link = r'<a class="form" href="(.*?)" title="(.*?)"><bdi class="symbols">(.*?)</bdi>'
    page = get("?view=lexicon").text
    links = re.findall(link, page)
    assert len(links) == page[page.index('id="words"') :].count('class="symbols"') >= 16
    for address, gloss, form in links:
        assert (form, gloss) in said(get(address).text)

    pair = r'<a href="([^"]*)">[^<]*</a>\s*</td>\s*<td><bdi class="symbols">(.*?)</bdi>'
    pairs = re.findall(pair, get("?view=verdicts").text)
    assert pairs
    for address, shown in pairs:
        spoken = " ".join(form for form, _ in said(get(address).text))
        assert spoken.split() == re.sub("</?mark>", "", shown).split()


@pytest.mark.parametrize("role", ["subj1", "obj1"])
def test_no_pronoun_is_glossed_as_a_name(role, discourse, timeline_of):
    timeline = timeline_of(discourse)
    get = reader(timeline)
    for query in repeats_of(timeline, f"subj2={role}"):
        assert said(get(query).text)[0][1] == f"PRO.{role.upper()}"


def test_scattered_words_get_one_sentence_and_no_lexicon_or_gloss(scattered, timeline_of, capsys):
    timeline, sentence = timeline_of(scattered), NO_LEXICON["unsegmented"]
    get = reader(timeline)
    lexicon = get("?view=lexicon").text
    assert (
        lexicon.count(sentence) == 1 and "<table" not in lexicon and 'class="form"' not in lexicon
    )
    for query in repeats_of(timeline, "subj2=subj1", 5):
        page = get(query).text
        ((symbols, gloss),) = said(page)
        assert "he" in symbols.split() and not gloss and page.count(sentence) == 1
    capsys.readouterr()
    analyse.main([str(scattered), "--grammar_as=text"])
    assert capsys.readouterr().out.strip() == sentence


def test_a_summary_and_a_report_say_that_there_is_no_lexicon(scattered, tmp_path, undrawn):
    folder, sentence = RunFolder(scattered), NO_LEXICON["unsegmented"]
    assert sentence in folder.subject.examples(folder.subject.read_table(folder), with_glosses=True)
    shutil.copytree(scattered, tmp_path / "run")
    report.main([str(tmp_path)])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count(sentence) == 1 and 'class="gloss"' not in page


def test_a_word_without_a_form_is_in_the_lexicon(uneven, timeline_of):
    timeline = timeline_of(uneven)
    assert "hums" not in timeline.last.grammar.lexicon["verb1"]
    assert "no form found" in reader(timeline)("?view=lexicon&find=hums").text
    assert "This signal has no gloss" in reader(timeline)("?verb1=hums").text


def test_a_key_draws_every_held_out_sentence_before_any_comes_again(played, timeline_of):
    timeline = timeline_of(played)
    frame, get = timeline.last.run.to_frame(), reader(timeline)
    wanted = frame[(frame.split == "test") & ~frame["subj2=subj1"] & ~frame["verb2=verb1"]]
    drawn, address = [], ""
    for _ in range(len(wanted)):
        address = re.search(r'href="([^"]*)" aria-keyshortcuts="1"', get(address).text)[1]
        drawn.append(re.findall(r"(?:subj|verb)\d=(\w+)", address))
    assert sorted(drawn) == sorted(wanted[["subj1", "verb1", "subj2", "verb2"]].values.tolist())
