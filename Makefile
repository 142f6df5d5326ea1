# Not 3.15 yet, for which ONNX Runtime has no build.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
VENV := .venv/.installed

.PHONY: help venv demo test lint chaos bench bundle quality papers

help:
	@echo "make demo              assess sample posts, and open the review pages on them"
	@echo "make test              run the tests"
	@echo "make lint              check style, types and imports"
	@echo "make chaos             kill workers and services under load, and check that nothing is lost"
	@echo "make bench DATA=DIR    measure speed"
	@echo "make bundle DATA=DIR   rebuild the default model bundle"
	@echo "make quality DATA=DIR  measure the default bundle's accuracy"
	@echo "make papers DATA=DIR   train every recipe on the public sets; takes over an hour"
	@echo "make venv              only build .venv, which the others do when needed"

venv: $(VENV)

$(VENV): pyproject.toml .python-version
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null || { \
		echo "fnd needs Python 3.14, and '$(PYTHON)' is older or missing." \
			"Name another: make PYTHON=/path/to/python $(MAKECMDGOALS)" >&2; exit 1; }
	@$(PYTHON) ops/local/make_venv.py
	@touch $@

demo: $(VENV)
	$(BIN)/fnd demo

test: $(VENV)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: $(VENV)
	$(BIN)/python -m ops.chaos

# Without DATA these stop at once, before the minutes that building .venv takes.
ifeq ($(strip $(DATA)),)
bench bundle quality papers:
	@echo "usage: make $@ DATA=DIR  (DIR is the folder that holds the data sets)" >&2; exit 2
else
bench bundle quality papers: $(VENV)
	$(BIN)/python -m ops.$@ "$(DATA)"
endif
