PYTHON ?= python3
BIN := .venv/bin
BIOME := npx --yes @biomejs/biome@2.6.12

.PHONY: run install test lint bench bench-large lock

run: install
	$(BIN)/varstar-dash serve $(ARGS)

install: .venv/.installed

# Two processes share the cores, so idle threads must not spin.
test: .venv/.installed-dev
	OMP_WAIT_POLICY=passive OPENBLAS_THREAD_TIMEOUT=18 $(BIN)/pytest -n 2 --dist worksteal $(ARGS)

# Needs Node.js, for the scripts in assets/.
lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIOME) lint --error-on-warnings

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

bench-large: .venv/.installed-dev
	$(BIN)/python -m benchmarks.large $(ARGS)

# Needs uv.
lock:
	uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate -o constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[dev]'
	touch $@ .venv/.installed

include docker.mk
