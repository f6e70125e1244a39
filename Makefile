PYTHON ?= python3
BIN := .venv/bin
# `make run TORCH=gpu` installs torch's CUDA build, which then stays until `make run TORCH=cpu`.
TORCH := $(if $(wildcard .venv/lib/*/site-packages/torch/lib/libtorch_cuda.so),gpu,cpu)
ifeq ($(filter cpu gpu,$(TORCH)),)
$(error TORCH must be cpu or gpu)
endif
# .venv is brought up to date whenever the lock or pyproject.toml is newer than these files.
READY := .venv/.installed-$(TORCH)
DEV_READY := .venv/.installed-dev
SOURCE := whetstone search feedback agents benchmarks

.PHONY: run install test test-quick lint lock

# With exec, a signal that make passes on reaches the supervisor and not a shell.
run: $(READY)
	@exec $(BIN)/whetstone up $(ARGS)

install: $(READY)

test: $(DEV_READY)
	$(BIN)/pytest --numprocesses 2 --dist worksteal $(ARGS)

test-quick: $(DEV_READY)
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not slow and not browser' $(ARGS)

lint: $(DEV_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(SOURCE)
	$(BIN)/lint-imports

# Records the versions in .venv of what pyproject.toml needs. To upgrade a package, pip install it there first.
lock: | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$(TORCH),dev]'
	$(BIN)/python .ci/lock.py

$(READY): requirements.lock pyproject.toml | $(BIN)/pip
	@rm -f .venv/.installed-?pu
	@$(BIN)/python .ci/install.py $(TORCH) >&2
	@touch $@

$(DEV_READY): requirements.lock pyproject.toml | $(BIN)/pip
	@rm -f .venv/.installed-?pu
	@$(BIN)/python .ci/install.py $(TORCH) dev >&2
	@touch $@ $(READY)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Whetstone needs Python 3.11 to 3.14, and '$(PYTHON)' is older or missing. Name another: make PYTHON=python3.12" >&2; \
		exit 1; }
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info >= (3, 15))' || { \
		echo "Whetstone needs Python 3.11 to 3.14: its versions of torch, NumPy and ONNX Runtime have no wheels for later ones. Name another: make PYTHON=python3.14" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv
	@test $(TORCH) = gpu || echo "The first start downloads about 760 MB: Python packages (520), PostgreSQL and Valkey (55), and two models (185)." >&2
