# Needs only Python 3.11 or later. Everything else is installed into $(VENV).
PYTHON ?= python3
VENV ?= .venv
# Further arguments, as in: make test ARGS="-k cache"
ARGS ?=

BIN := $(VENV)/bin

.PHONY: demo test lint bench
# Keeps the marks of finished installs, which make would take for intermediate files.
.PRECIOUS: $(VENV)/installed-%

demo: $(VENV)/installed
	$(BIN)/reportgen demo $(ARGS)

test: $(VENV)/installed-test
	$(BIN)/pytest -n auto -m "not slow" $(ARGS)

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed-bench
	$(BIN)/python benchmarks/speed.py $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one with: make PYTHON=python3.13")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@ $(VENV)/installed
