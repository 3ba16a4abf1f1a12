# The first call of any target builds the environment in .venv. `make run ARGS="-f smoke"` passes options on.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt --editable
# pip would compile every module on one core. This uses them all, and passes over the packages' own tests.
COMPILE := $(BIN)/python -W ignore -m compileall -qq -j 0 -x /tests/ .venv/lib webclust || true
READY := .venv/.installed

.PHONY: run test lab meaning marking dask notebooks replication benchmarks constraints

run: $(READY)  ## run the papers' notebooks side by side; reports go to runs/
	$(BIN)/webclust run $(ARGS)

test: $(READY)-dev  ## lint, check types and import rules, and test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/deno lint --quiet webclust/map webclust/runner/slides.js
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lab: $(READY)  ## open the notebooks in JupyterLab
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab --notebook-dir=. notebooks/00_start_here.ipynb $(ARGS)

meaning: $(READY)-meaning  ## install what `--meaning` needs, which includes PyTorch

marking: $(READY)-marking  ## install what `webclust mark` needs

dask: $(READY)-dask  ## install what `webclust sweep --scheduler` needs

notebooks: $(READY)  ## execute the committed notebooks again, in place
	$(BIN)/python tools/refresh_notebooks.py $(ARGS)

replication: $(READY)  ## run every paper on every corpus, or resume doing so, and publish the verdicts
	for grid in params/replication/*.yaml; do \
	    $(BIN)/webclust sweep $$grid --out replication/$$(basename $$grid .yaml) $(ARGS) || [ $$? = 1 ] || exit; \
	done
	$(BIN)/python tools/publish_verdicts.py replication

benchmarks: $(READY)-dev  ## rewrite docs/performance.md
	$(BIN)/python -m benchmarks $(ARGS)

constraints: $(READY)-dev $(READY)-meaning  ## pin what is now installed in .venv
	{ head -n 1 constraints.txt; $(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//'; } > constraints.new
	mv constraints.new constraints.txt

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "The pinned versions need Python 3.11 to 3.14. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	@echo "Installing the dependencies; this takes about a minute."
	$(INSTALL) .
	@$(COMPILE)
	touch $@

$(READY)-%: $(READY)
	$(INSTALL) ".[$*]"
	@$(COMPILE)
	touch $@
