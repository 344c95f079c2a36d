PYTHON ?= python3
NEWEST ?= python3.14
VENV := .venv
BIN := $(VENV)/bin
SHORT_PASS := test_library.py $(addprefix framework/,matches registry seats)
INSTALL := -m pip install --quiet --disable-pip-version-check
COMPILE := -m compileall -q framework plugins services
PROTOC := $(BIN)/python -m grpc_tools.protoc -I protos protos/plyground_api/v1/plyground.proto \
	--plugin=$(BIN)/protoc-gen-mypy --plugin=$(BIN)/protoc-gen-mypy_grpc
STUBS = --python_out=$(1) --grpc_python_out=$(1) --mypy_out=quiet:$(1) --mypy_grpc_out=quiet:$(1)

.PHONY: play web test test-slow test-install test-newest lint format protos check-protos lint-protos bench

play: $(VENV)/base
	@$(BIN)/plyground play

web: $(VENV)/web
	@$(BIN)/plyground web

# Tests and benchmarks start many processes, so bytecode is written first, as an install would.
test: $(VENV)/dev
	@$(BIN)/python $(COMPILE)
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

test-slow:
	$(MAKE) test ARGS="-m slow"

test-install: $(VENV)/dev
	$(BIN)/pytest -n 2 -m install

test-newest:
	$(MAKE) test VENV=.venv-newest PYTHON=$(NEWEST) ARGS="$(addprefix tests/,$(SHORT_PASS))"

lint: $(VENV)/dev node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy plugins/training
	$(BIN)/lint-imports
	npm run --silent lint

format: $(VENV)/dev node_modules/installed
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	npm run --silent format

protos: $(VENV)/dev
	$(PROTOC) $(call STUBS,services)

check-protos: $(VENV)/dev
	fresh=$$(mktemp -d) && trap 'rm -r $$fresh' EXIT && $(PROTOC) $(call STUBS,$$fresh) && \
	diff -r -x __init__.py -x __pycache__ $$fresh/plyground_api/v1 services/plyground_api/v1 || \
	{ echo "The stubs have drifted from the protos: run make protos"; exit 1; }

lint-protos:
	npx --yes @bufbuild/buf@1.76.0 lint protos

# ONLY="play service" runs some of them.
bench: .venv-bench/peers
	@.venv-bench/bin/python $(COMPILE)
	.venv-bench/bin/python -m tests.benchmarks $(ONLY)

%/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Plyground needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $* || { rm -rf $*; exit 1; }

$(VENV)/base: pyproject.toml constraints.txt | $(VENV)/bin/python
	$(BIN)/python $(INSTALL) -c constraints.txt -e .
	@$(BIN)/python $(INSTALL) -c constraints.txt --only-binary numba,llvmlite -e ".[fast]" || \
	echo "Numba has no wheels for this Python, so the computer will play less well."
	@touch $@

$(VENV)/web: $(VENV)/base
	$(BIN)/python $(INSTALL) -c constraints.txt -e ".[web]"
	@touch $@

$(VENV)/dev: pyproject.toml constraints.txt | $(VENV)/bin/python
	$(BIN)/python $(INSTALL) -c constraints.txt -e ".[dev]"
	@touch $@ $(VENV)/base $(VENV)/web

node_modules/installed: package.json
	npm install --no-audit --no-fund --loglevel error
	@touch $@

# The peers bring gigabytes of dependencies, with pins of their own, so they live apart.
.venv-bench/peers: pyproject.toml | .venv-bench/bin/python
	.venv-bench/bin/python $(INSTALL) -e ".[bench]"
	@touch $@
