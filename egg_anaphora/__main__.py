"""python -m egg_anaphora: list the commands."""

print("""Run python -m egg_anaphora.COMMAND --help, where COMMAND is one of:

  play        one sender and receiver invent a language
  learn       agents learn a given language
  analyse     the measures and the anaphora test, for a run, a language file or a corpus
  explore     a page for talking to a run's agents
  experiment  your own items, with agents as the participants
  sweep       a grid of runs
  report      tables, figures and a page, for a folder of runs
  to_zoo      write the game into a checkout of EGG""")
