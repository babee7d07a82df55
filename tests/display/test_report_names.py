"""What conditions, and the files and runs that they began from, are called."""

from fake_runs import conditions, learn_run, play_run, story_run

RATES = dict(subject_repeat_rate=0.2, verb_repeat_rate=0.2)


def names(root, game="play"):
    return {condition.label: len(condition.runs) for condition in conditions(root, game)}


def test_a_label_is_followed_by_what_varies_under_it(tmp_path):
    for agent in ("generic", "attending"):
        story_run(tmp_path, label="agents", sender_agent=agent, length_cost=0.5)
    for seed, label in enumerate([None, "old", "new", "new"]):
        play_run(tmp_path, seed, label=label, hidden_size=7, max_len=3)
    assert names(tmp_path) == {"agents, generic sender": 1, "agents, attending sender": 1, "new": 4}


def test_the_papers_conditions_keep_its_names_rather_than_their_grids(tmp_path):
    play_run(tmp_path, length_cost=0.15, label="efficiency")
    play_run(tmp_path, label="baseline")
    assert set(names(tmp_path)) == {"α=0.15 (+Efficiency)", "baseline"}


def test_of_many_differences_a_name_has_only_those_that_it_needs(tmp_path):
    many = dict(n_subjects=8, n_verbs=8, vocab_size=12, hidden_size=9, length_cost=0.05)
    many |= RATES
    play_run(tmp_path, length_cost=0.3)
    play_run(tmp_path, **many)
    play_run(tmp_path, **many, false_pairing=True)
    assert set(names(tmp_path)) == {"α=0.3", "α=0.05", "α=0.05, false_pairing"}


def test_files_go_by_their_names_and_are_never_taken_for_each_other(tmp_path):
    for path in ("a/mine.csv", "b/mine.csv", "a/hers.xlsx", "a/pronoun"):
        learn_run(tmp_path, f"/home/me/{path}", 0, [1], inherited={"world": f"/home/me/{path}"})
    learn_run(tmp_path, "pronoun", 0, [1])
    expected = {"Pronoun", "mine.csv (a)", "mine.csv (b)", "hers.xlsx", "pronoun (2)"}
    assert set(names(tmp_path, "learn")) == expected


def test_children_of_parents_that_differ_only_in_seed_are_one_condition(tmp_path):
    for seed in range(3):
        for is_control in (False, True):
            parent = play_run(
                tmp_path / "old", seed, label="talk", false_pairing=is_control, **RATES
            )
            typed = str(parent.relative_to(tmp_path))
            learn_run(tmp_path / "new", typed, 0, [1], inherited={"false_pairing": is_control})
        play_run(tmp_path / "new", seed, start_from=f"/gone/taught-seed{seed}", length_cost=0.1)
    assert names(tmp_path / "new", "learn") == {"talk run": 3, "talk run (false_pairing)": 3}
    (played,) = conditions(tmp_path / "new")
    assert played.settings["start_from"] == "taught" and len(played.runs) == 3
