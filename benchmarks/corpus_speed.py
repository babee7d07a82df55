"""Time and memory of the whole `analyse` command on a million words, in each corpus format.

    python benchmarks/corpus_speed.py [FILE.conllu]

The words are those of the example story, or of the file given, told over and over. Needs Unix.
"""

import re
import sys
import tempfile
from pathlib import Path

from analyse_speed import ROOT, time_analyse

N_WORDS = 1_000_000


def write_conllu(path: Path, source: Path) -> None:
    text = source.read_text(encoding="utf-8")
    n_words = len(re.findall(r"(?m)^[0-9]+\t", text))
    with path.open("w", encoding="utf-8") as file:
        for copy in range(-(-N_WORDS // n_words)):
            file.write(text.replace("# newdoc id = ", f"# newdoc id = {copy}_"))


def write_multicast(path: Path) -> None:
    """Clauses of five words, two of them mentions, in texts of a thousand clauses."""
    with path.open("w", encoding="utf-8") as file:
        file.write("corpus\ttext\tuid\tgword\tgloss\tgraid\tgform\tganim\tgfunc\trefind\n")
        for clause in range(N_WORDS // 5):
            start = f"made_up\ttext{clause // 1000}\t{clause % 1000:04}"
            rows = [
                "#\t#\t##\t##\t\t\t",
                f"she\t3SG\tpro.h:a\tpro\th\ta\t{clause // 3 % 7 + 1:04}",
                "then\tthen\tother\tother\t\t\t",
                f"verb{clause % 999}\tgloss\tv:pred\tv\t\tpred\t",
                "the\tthe\tln\tln\t\t\t",
                f"noun{clause % 9999}\tgloss\tnp:p\tnp\t\tp\t{clause % 90 + 10:04}",
            ]
            file.writelines(f"{start}\t{row}\n" for row in rows)


def main() -> None:
    source = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "examples" / "the_lost_key.conllu"
    print("| A million words | CPU s | wall s | peak MB |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        write_conllu(path := Path(folder) / "corpus.conllu", source)
        print(f"| CoNLL-U, from {source.name} | {time_analyse(path)} |", flush=True)
        write_multicast(path := Path(folder) / "corpus.tsv")
        print(f"| Multi-CAST's format | {time_analyse(path)} |")


if __name__ == "__main__":
    main()
