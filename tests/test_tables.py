"""One table in five formats."""

import csv
import io
import shutil
import subprocess

import pandas as pd
import pytest
from rich.console import Console

from egg_anaphora.display.tables import Aside, Interval, Number, Table, format_cell

HOSTILE = "=[bold]<b>|x_1 & \\y\x1b[2J"
TABLE = Table(
    "Title",
    [
        {"Name": HOSTILE, "Share": Interval(0.98, 0.935, 1.0, 3), "Empty": None, "Size": -0.25},
        Aside(Name="Published", Share=Number(0.5, "a half")),
    ],
    "Caption.",
    {"Share": ".1%", "Size": ".2f"},
    "small",
)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (Interval(0.98, 0.935, 1.0, 3), "98.0% [93.5%, 100.0%]"),
        (Interval(0.5, None, None, 1, n_undefined=2), "50.0% (n = 1)"),
        (-0.5, "−50.0%"),
        (-1e-9, "0.0%"),
        (float("nan"), "–"),
        (3, "3"),
        (True, "yes"),
    ],
)
def test_how_a_cell_reads(cell, text):
    assert format_cell(cell, ".1%") == text


def test_text_stays_text_in_every_format():
    terminal = Console(file=io.StringIO(), width=120)
    terminal.print(TABLE)
    assert r"=[bold]<b>|x_1 & \y\x1b[2J" in terminal.file.getvalue()
    assert "=[bold]&lt;b&gt;|x_1 &amp;" in TABLE.to_html()
    assert r"=\[bold\]\<b\>\|x\_1 \& \\y" in TABLE.to_markdown()
    assert r"={[}bold{]}$<$b$>$$|$x\_1 \& \textbackslash{}y" in TABLE.to_latex()
    assert TABLE.to_csv().splitlines()[1].startswith("'=")


def test_only_the_csv_file_keeps_an_empty_column_and_it_spreads_an_interval_over_four():
    assert TABLE.columns == ["Name", "Share", "Size"]
    header, ours, published = csv.reader(io.StringIO(TABLE.to_csv()))
    assert header[1:] == ["Share", "Share low", "Share high", "Share n", "Empty", "Size"]
    assert ours[1:] == ["0.98", "0.935", "1", "3", "", "-0.25"]
    assert published == ["Published", "0.5", "", "", "", "", ""]
    assert "| *Published* | *a half* | *–* |" in TABLE.to_markdown()


def test_a_data_frame_will_do():
    table = Table("", pd.DataFrame({"word": ["a", "b"], "n": [1, 2], "share": [0.5, None]}))
    assert list(map(table.texts, table.rows)) == [["a", "1", "0.500"], ["b", "2", "–"]]
    assert table and not Table("", [])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_long_wide_table_fits_the_page_in_latex(tmp_path):
    row = {"Word": "w" * 90, "Prose": "α is a cost, − ∅ ≥ " * 9, **dict.fromkeys("abcdefghij", 0.1)}
    tables = [TABLE, Table("Wide", [row] * 20), Table("Long", [{"n": n} for n in range(150)])]
    body = "".join(table.to_latex() for table in tables)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{preamble}\n{body}\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log and b"too large" not in log
