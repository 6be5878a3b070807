# `make reproduce` and `make test` need only python3 (3.11 or newer), make and a package index.
PYTHON ?= python3
AUTOPHRASE ?= yes
UV ?= uv
LOWEST ?= .venv/lowest
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile
PINNED := $(INSTALL) --constraint envs/requirements.txt
# pip would compile on one core, and the libraries' own tests too. A file that cannot be compiled is never imported.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x '/tests/' .venv/lib src || true

.PHONY: reproduce install test test-full test-lowest lint unit smoke smoke-slurm benchmark reference pins

reproduce: install
	$(BIN)/topicweft reproduce quick

install: .venv/has-package $(if $(filter no,$(AUTOPHRASE)),,.venv/has-autophrase) .venv/has-kernels

# Linting and the rest of the installation each keep one core busy.
test: .venv/has-dev
	@$(MAKE) --no-print-directory -j 2 lint install
	@$(MAKE) --no-print-directory unit smoke

test-full: test .venv/has-full
	$(BIN)/pytest -m full

# The oldest versions that pyproject.toml allows, and the newest test tools. It needs uv.
test-lowest:
	$(UV) venv --quiet --clear --python $(PYTHON) $(LOWEST)
	$(UV) pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable '.[dask,embeddings,wikipedia]'
	$(UV) pip install --quiet --python $(LOWEST) --editable '.[dev]'
	$(LOWEST)/bin/pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check workflow
	$(BIN)/snakemake --lint

unit: install .venv/has-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

# From nothing each time, since a run with nothing to do would check nothing.
smoke: install
	rm -rf results/smoke
	$(BIN)/topicweft reproduce smoke
	$(BIN)/pytest -m after_smoke -n auto --maxprocesses 4

# Needs root and Slurm's programs: see docs/cluster.md.
smoke-slurm: install .venv/has-slurm
	$(BIN)/python tests/workflow/smoke_slurm.py

# For example, make benchmark FLAGS='--parts ctm --publish'. See docs/performance.md.
benchmark: install .venv/has-peers .venv/has-mallet
	$(BIN)/python -m benchmarks $(FLAGS)

reference: .venv/has-package
	$(BIN)/python -m docs.config_reference
	$(BIN)/python -m docs.quote_results

pins:
	$(UV) pip compile pyproject.toml --all-extras --universal --fork-strategy fewest --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file envs/requirements.txt

.venv/has-package: pyproject.toml envs/requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "topicweft needs Python 3.11 or newer: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(PINNED) --only-binary onnx,onnxruntime,tokenizers --editable '.[embeddings]' || { \
		echo "Sentence vectors (--encoder) could not be installed on this platform. Going on without them."; \
		$(PINNED) --editable .; }
	@$(COMPILE)
	@touch $@

.venv/has-kernels: .venv/has-package
	@echo "Compiling the models for this machine."
	$(BIN)/python -m topicweft.models.warm_up
	@touch $@

.venv/has-dev .venv/has-full .venv/has-slurm: .venv/has-%: .venv/has-package
	$(PINNED) --editable '.[$*]'
	@$(COMPILE)
	@touch $@

.venv/has-peers: envs/benchmark.txt | .venv/has-package
	$(PINNED) --requirement $<
	$(INSTALL) --no-deps bertopic==0.17.4
	@$(COMPILE)
	@touch $@

.venv/has-mallet: | .venv/has-package
	@conda=$$(command -v micromamba || command -v mamba || command -v conda) || { \
		echo "MALLET comes from conda-forge, so the benchmark needs micromamba, mamba or conda on PATH." >&2; \
		echo "To measure all but TNG without it: .venv/bin/python -m benchmarks" >&2; exit 1; }; \
	"$$conda" create --yes --quiet --prefix "$(CURDIR)/.venv/mallet" --override-channels --channel conda-forge \
		mallet=2.0.8 'openjdk>=11'
	@touch $@

.venv/has-autophrase: envs/autophrase.txt | .venv/has-package
ifeq ($(shell uname -sm),Linux x86_64)
	@echo "Unpacking AutoPhrase's two programs and three word lists (docs/phrases.md). Opt out with AUTOPHRASE=no."
	$(BIN)/python -m topicweft.phrases.unpacking
else
	@echo "AutoPhrase runs on Linux x86-64 only, so the built-in miner will find the phrases."
endif
	@touch $@
