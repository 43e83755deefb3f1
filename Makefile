PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt
# There is one more test process than CI has cores, as the browser tests mostly wait.
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

.PHONY: demo test test-all test-servers test-slow test-wheel

demo: .venv/installed
	$(BIN)/truecast demo

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python tests/compile_kernels.py
	$(PYTEST) -m "not slow" --ignore tests/servers

# These start PostgreSQL, MariaDB and MinIO on loopback, so they need those installed.
test-servers: .venv/installed
	$(BIN)/pytest -m "not slow" tests/servers

test-slow: .venv/installed
	$(PYTEST) -m slow

test-all: test test-servers test-slow .venv-all/installed
	.venv-all/bin/pytest tests/specialist

test-wheel: .venv/installed
	tests/installed.sh wheel

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(INSTALL) --editable ".[dev]"
	touch $@

# The extras get their own environment, so that `make test` proves the core free of them.
.venv-all/installed: .venv/installed
	$(PYTHON) -m venv --without-pip .venv-all
	$(subst $(BIN)/python,.venv-all/bin/python,$(INSTALL)) --editable ".[dev,all]"
	touch $@
