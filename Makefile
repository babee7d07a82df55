# Each target first sets up .venv, if it is not there yet.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: play test paper setup

play: setup
	$(BIN)/python -m egg_anaphora.play --length_cost 0.15 --vocab_size 26 --max_len 10

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m pytest -q

paper: setup
	$(BIN)/python -m egg_anaphora.sweep learnability control efficiency --run_dir runs/paper
	$(BIN)/python -m egg_anaphora.report runs/paper

setup: $(VENV)/.installed

$(VENV)/.installed: setup.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install torch==2.13.0 -e ".[test]"
	touch $@
