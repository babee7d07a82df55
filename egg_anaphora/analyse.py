"""Tell whether a language has anaphora, and measure it, or show how people refer in a corpus."""

import sys

from .analyse_options import check_flags, check_outputs, make_parser
from .errors import command
from .runs.folder import RunFolder
from .sentences import analyse_command as sentences
from .sentences.readers.interactions import load_interaction
from .stories import analyse_command as stories
from .stories.readers.formats import is_corpus


@command
def main(params: list[str]) -> None:
    options = make_parser(__doc__).parse_args(params)
    check_outputs(options)
    names_columns = options.roles or options.meaning or options.signal
    if (run := RunFolder(options.path)).looks_like_run:
        check_flags(options, f"a run of {run.subject.name}")
        (stories if run.subject is stories.SUBJECT else sentences).show_run(run, options)
    elif (interaction := load_interaction(options.path)) is not None:
        check_flags(options, "a saved Interaction")
        sentences.show_interaction(interaction, options)
    elif not names_columns and is_corpus(options.path):
        check_flags(options, "a corpus")
        stories.show_corpus(options)
    elif options.by or options.chain or len(options.signal or []) > 1:
        check_flags(options, "a table read as many languages")
        sentences.show_languages(options)
    else:
        check_flags(options, "a table read as one language")
        sentences.show_table(options)


if __name__ == "__main__":
    main(sys.argv[1:])
