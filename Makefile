PYTHON ?= python3
BIN := .venv/bin

.PHONY: test test-agents lint demo bench

.venv/runtime: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: .venv/runtime
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

test: .venv/dev
	$(BIN)/python -m pytest -q -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: .venv/runtime
	$(BIN)/python docs/demo.py

bench: .venv/runtime
	$(BIN)/python benchmarks/speed.py $(REPO) $(ARGS)
