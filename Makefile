BIN := .venv/bin

.PHONY: demo test lint floors wheel-test benchmarks kernels

demo: .venv/.installed kernels
	$(BIN)/keeptrack demo -o keeptrack-demo --overwrite

test: .venv/.installed-dev kernels
	$(BIN)/python -m pytest -n 2

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

floors:
	bash .ci/floors

wheel-test:
	bash .ci/wheel-test

benchmarks: .venv/.installed-benchmarks kernels
	$(BIN)/python -m benchmarks

# Numba does not notice when a helper in another file changes.
kernels: .venv/.kernels
.venv/.kernels: $(shell find src -name '*.py') | $(BIN)/python
	find src -name '*.nb[ic]' -delete
	touch $@

$(BIN)/python:
	python3 -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
