# The first call of any target builds the environment in .venv. `make run ARGS="-f smoke"` passes options on.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: run test lab notebooks replication benchmarks constraints

run: $(READY)  ## run every paper's notebook; reports go to runs/
	$(BIN)/webclust run $(ARGS)

test: $(READY)  ## lint, check types and import rules, and test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lab: $(READY)  ## open the notebooks in JupyterLab
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab notebooks/00_start_here.ipynb $(ARGS)

notebooks: $(READY)  ## execute the committed notebooks again, in place
	$(BIN)/python tools/refresh_notebooks.py $(ARGS)

replication: $(READY)  ## rewrite docs/replication.md
	$(BIN)/python tools/replication.py $(ARGS)

benchmarks: $(READY)  ## rewrite docs/performance.md
	$(BIN)/python -m benchmarks $(ARGS)

constraints: $(READY)  ## pin what is now installed in .venv
	{ head -n 1 constraints.txt; $(BIN)/python -m pip freeze --exclude-editable; } > constraints.new
	mv constraints.new constraints.txt

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "The pinned versions need Python 3.11 to 3.14. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	@echo "Installing the dependencies; this takes a minute or two."
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
