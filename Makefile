PYTHON ?= python3
BIN := .venv/bin
# More workers than cores, since some tests wait for other processes.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 2)
IN_PARALLEL = --numprocesses $(WORKERS) --maxprocesses 16 --dist worksteal

# Without cached bytecode, each process that a test starts would compile the package.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-lowest lint single-file screenshot recording benchmark

demo: .venv/.run
	$(BIN)/logtui samples/file-grew

test: .venv/.test
	$(BIN)/pytest $(IN_PARALLEL)

test-lowest: .venv/.lowest
	.venv/lowest/bin/pytest $(IN_PARALLEL)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# For another box: make single-file PYTHON_VERSION=3.12 MACHINE=aarch64 EXTRAS=s3
# These are emptied here, since container images and shell profiles set variables of these names.
PYTHON_VERSION :=
MACHINE :=
EXTRAS :=
DIST := dist
single-file: .venv/.single-file
	$(BIN)/python -m single_file --folder '$(DIST)' \
		$(PYTHON_VERSION:%=--python %) $(MACHINE:%=--machine %) $(EXTRAS:%=--extras %)

screenshot: .venv/.run
	$(BIN)/python docs/make_pictures.py

recording: .venv/.test
	$(BIN)/python docs/make_recording.py

benchmark: .venv/.run
	$(BIN)/python -m benchmarks

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "logtui needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@$(BIN)/python -m compileall -q logtui
	@touch $@

.venv/.test .venv/.s3-test .venv/.lint .venv/.single-file: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@

.venv/.lowest: pyproject.toml | $(BIN)/python
	$(BIN)/python -m venv --clear .venv/lowest
	$(BIN)/python .ci/lowest_versions.py > .venv/lowest/pins.txt
	.venv/lowest/bin/python -m pip install --quiet --constraint .venv/lowest/pins.txt --editable '.[test]'
	@touch $@
