PYTHON ?= python3
WORKERS ?= 2
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test mypy pytest bench dev

run: .venv/.run  ## The comparison. Overrides go in ARGS: make run ARGS="symbolic.sim=termlet"
	$(BIN)/python -m harness $(ARGS)

test: dev  ## Lint, types and tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@$(MAKE) --no-print-directory --jobs=2 mypy pytest

mypy: dev
	$(BIN)/mypy

pytest: dev  ## The tests alone, or some: make pytest ARGS="-k voter"
	$(BIN)/python -m pytest --numprocesses=$(WORKERS) $(ARGS)

bench: dev  ## Every benchmark, or some: make bench ARGS="voter search"
	$(BIN)/python -m tests.benchmarks $(ARGS)

dev: .venv/.dev

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing termvote into .venv. This takes a few minutes the first time."
	$(INSTALL) --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing termvote and its development tools into .venv. This takes a few minutes the first time."
	$(INSTALL) --editable ".[dev]"
	@touch $@ .venv/.run
