"""The People view, in a real browser and against the run's table and its corpus."""

import html
import re

from browsing import at_both_widths, press
from playwright.sync_api import expect
from tiny import ROOT, read_json

from egg_anaphora.display.explorer.server import create_app
from egg_anaphora.display.explorer.timeline import Timeline
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.stories.readers.corpus_files import read_corpus


def held_out(timeline):
    """Each text's table, with whether a mention is scored and whether the two differ in it."""
    table = timeline.last.run.to_frame().query("split == 'test'")
    reduced = table[["form", "human_form"]].isin(["pronoun", "zero"])
    scored = (table["person"] == 3) & (table["human_form"] != "other")
    table = table.assign(scored=scored, differs=scored & (reduced.nunique(axis=1) > 1))
    return [rows.reset_index() for _, rows in table.groupby("text", sort=False)]


@at_both_widths
def test_a_text_is_shown_in_its_own_words(page, serve, corpus_run, timeline_of):
    first, second = held_out(timeline_of(corpus_run))
    page.goto(serve(corpus_run))
    name, clause = first["text"][0], page.locator(".clause .words").nth(1)
    expect(clause.locator(".word > :first-child")).to_have_text(["∅", "verb1", f"<i>{name}.3"])
    expect(clause.locator("mark")).to_have_text(["∅", f"<i>{name}.3"])
    expect(clause.locator(".gloss").nth(1)).to_have_text("see-PST")
    rows, shown = page.locator("a.pairing"), first[:24]
    expect(rows.locator(".person .badge")).to_have_text(shown["human_form"].tolist())
    expect(rows.locator(".says .badge")).to_have_text(shown["form"].tolist())
    expect(rows.locator(".symbols")).to_have_text(shown["signal"].replace("[]", "∅").tolist())
    expect(page.locator("#clauses")).not_to_contain_text(re.compile("|".join(first["name"])))
    assert not shown["scored"][8] and (shown["person"] == 1).any()
    for kind, wanted in (".differs", shown["differs"]), (".participant, .forced", ~shown["scored"]):
        ids = page.locator(f"a:is({kind})").evaluate_all("rows => rows.map(row => row.id)")
        assert ids == [f"mention-{at}" for at in shown.index[wanted]]
    counts = f"differ in {first['differs'].sum()} of {first['scored'].sum()} mentions"
    expect(page.locator("#count")).to_contain_text(counts)
    given = first.query("scored and in_memory == 1")
    counts = f"the {len(given)} whose referent the agents remember, they differ in "
    expect(page.locator("#count")).to_contain_text(f"{counts}{given['differs'].sum()}.")
    summary = read_json(corpus_run / "result.json")["people"]["summary"]
    expect(page.locator("#score")).to_contain_text(summary)

    press(page, "2", "j")
    row = page.locator("a[aria-current].pairing")
    expect(row).to_contain_text(f"<i>{name}.0 ‘who9’ was last mentioned 12 clauses back")
    page.get_by_label("A text that").select_option(index=1)
    expect(rows.first).to_contain_text(f"{second['text'][0]}.0")
    expect(page.locator("i")).to_have_count(0)


@at_both_widths
def test_keys_go_through_the_whole_text_and_its_differences(page, serve, corpus_run, timeline_of):
    text, row = held_out(timeline_of(corpus_run))[0], page.locator("a[aria-current].pairing")
    page.goto(serve(corpus_run) + "?at=22")
    for key, at in zip("jjjkk", (23, 24, 25, 24, 23), strict=True):  # a page ends with 23
        press(page, key)
        expect(row).to_have_id(f"mention-{at}")
        expect(row).to_be_in_viewport(ratio=1)
        expect(page.locator("mark.chosen")).to_be_in_viewport()
    differences = text.index[text["differs"]].tolist()
    page.goto(serve(corpus_run) + f"?at={differences[-3]}")
    for key, at in zip("nnnb", (-2, -1, -1, -2), strict=True):
        press(page, key)
        expect(row).to_have_id(f"mention-{differences[at]}")
        expect(row).to_be_in_viewport(ratio=1)

    press(page, "s")  # the Story view has a selection of its own
    chosen = page.locator("a.mention[aria-current]").get_attribute("id")
    press(page, "k", "p")
    expect(row).to_have_id(f"mention-{differences[-2]}")
    page.goto(serve(corpus_run) + "?view=story")
    expect(page.locator("a.mention[aria-current]")).to_have_id(chosen)


def test_every_page_has_the_forms_of_the_table_in_an_older_run_too(corpus_run, timeline_of):
    older = Timeline(RunFolder(ROOT / "tests/fixtures/format_3/corpus"))
    says = r'(?s)id="mention-(\d+)".*?says"><span class="badge (\w+).*?"symbols">(.*?)</bdi>'
    for timeline in (timeline_of(corpus_run), older):
        client = create_app(timeline).test_client()
        for number, text in enumerate(held_out(timeline)):
            pages = [client.get(f"/?text={number}&at={at}").text for at in (0, len(text))]
            shown = {int(at): rest for page in pages for at, *rest in re.findall(says, page)}
            assert [*shown] == [*range(len(text))]
            assert ("has only the mentions" in pages[0]) == (timeline is older)
            if timeline is not older:  # whose table has the forms of its own release's swap test
                said = text[["form", "signal"]].replace("[]", "∅")
                assert [*shown.values()] == said.values.tolist()


def test_the_example_is_an_understood_mention_of_the_text(corpus_run, timeline_of):
    client = create_app(timeline_of(corpus_run)).test_client()
    address = re.search(r'id="example">.*?href="(.*?)"', client.get("/").text)[1]
    page = client.get("/" + html.unescape(address)).text
    row = re.search(r'(?s)aria-current="true".*?</a>', page)[0]
    assert "last clause" in row and "taken for" not in row


def test_a_treebanks_clauses_have_all_its_words_and_each_mention_its_own():
    path = ROOT / "examples/the_lost_key.conllu"
    mentions, transcripts = read_corpus(path, None)
    nodes = re.findall(r"(?m)^\d+(\.\d+)?\t(.*?)\t", path.read_text(encoding="utf-8"))
    told = [word for one in transcripts.values() for _, word, _ in one.words]
    assert sorted(told) == sorted("∅" if empty else word for empty, word in nodes)
    for key, rows in mentions.groupby(["language", "text"]):
        words, spans = transcripts[key]
        for (head, *span), row in zip(spans, rows.itertuples(), strict=True):
            assert head in span
            assert row.form == "zero" or " ".join(words[at][1] for at in span) == row.words
        clauses = [words[head][0] for head, *_ in spans]
        assert len(set(clauses)) == rows["clause"].nunique() and clauses == sorted(clauses)
