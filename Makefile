# `make demo` and `make test` need only Python 3.11 or newer; they install the rest into .venv.
PYTHON ?= python3
VENV := .venv
INSTALL := $(VENV)/bin/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint

demo: $(VENV)/has-product
	$(VENV)/bin/splicewire demo --output demo

test: $(VENV)/has-test
	PATH="$(CURDIR)/$(VENV)/bin:$$PATH" pytest $(TESTS)

lint: $(VENV)/has-lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-product: pyproject.toml constraints.txt | $(VENV)/bin/python
	$(INSTALL) .
	touch $@

$(VENV)/has-%: pyproject.toml constraints.txt | $(VENV)/bin/python
	$(INSTALL) ".[$*]"
	touch $@
