# Each target first sets up .venv, if it is not there yet.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# The tested torch has no build for some Macs, so other systems take setup.py's range.
TORCH ?= $(if $(filter Linux,$(shell uname -s)),torch==2.13.0,torch)
# A package index to take torch from, such as PyTorch's own for its CPU build.
TORCH_INDEX ?=
IS_RECENT = -c "import sys; sys.exit(sys.version_info < (3, 10))"

.PHONY: play pronoun test paper setup

play: setup
	$(BIN)/python -m egg_anaphora.play --length_cost 0.15 --vocab_size 26 --max_len 10

pronoun: setup
	$(BIN)/python -m egg_anaphora.play --world narrative --n_threads 1

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadfile

paper: setup
	$(BIN)/python -m egg_anaphora.sweep learnability control efficiency --run_dir runs/paper
	$(BIN)/python -m egg_anaphora.report runs/paper

setup: $(VENV)/.installed

# An environment keeps the Python that made it, so one with too old a Python is made afresh.
$(VENV)/.installed: setup.py
	@if ! $(BIN)/python $(IS_RECENT) 2>/dev/null; then \
	  $(PYTHON) $(IS_RECENT) || { \
	    echo "$(PYTHON) is not Python 3.10 or later; name one, as in: make setup PYTHON=python3.12" >&2; \
	    exit 1; }; \
	  $(PYTHON) -m venv $(if $(wildcard $(VENV)/pyvenv.cfg),--clear) $(VENV); \
	fi
	@$(BIN)/python -m pip --version >/dev/null 2>&1 || $(BIN)/python -m ensurepip
	$(if $(TORCH_INDEX),$(BIN)/python -m pip install "$(TORCH)" --index-url "$(TORCH_INDEX)")
	$(BIN)/python -m pip install "$(TORCH)" -e ".[test]"
	touch $@
