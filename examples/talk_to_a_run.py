"""Load a finished run, make it say a sentence, and analyse its language.

python examples/talk_to_a_run.py runs/play-length_cost=0.15-seed0
"""

import sys

from egg_anaphora import analyse_language, load_run

if len(sys.argv) != 2:
    sys.exit(__doc__)
run = load_run(sys.argv[1])
signal = run.speak("Mary sits and Mary reads")
print("The sender says:", signal)
print("The receiver understands:", run.listen(signal))

for role, test in analyse_language(run.language)["anaphora"].items():
    print(f"{role}: {test['verdict']}: {test['reason']}")
