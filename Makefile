PYTHON ?= python3
BIN := .venv/bin
# .venv is brought up to date whenever the lock or pyproject.toml is newer than these files.
READY := .venv/.installed
DEV_READY := .venv/.installed-dev
SOURCE := whetstone search feedback agents benchmarks

.PHONY: run test test-quick lint lock

# With exec, a signal that make passes on reaches the supervisor and not a shell.
run: $(READY)
	@exec $(BIN)/whetstone up $(ARGS)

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
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python .ci/lock.py

# pip's report becomes a dot for each package, and its complaints are shown if it fails. The pipe hides its status, so
# the target file stands for success.
define install
	@rm -f $@
	@printf '%s' "Installing $(1) into .venv. The first time takes a few minutes" >&2
	@{ $(BIN)/pip install --disable-pip-version-check --constraint requirements.lock --editable '$(2)' \
		2> .venv/pip.log && touch $@; } | while read -r line; do case "$$line" in \
			Collecting*) printf . ;; \
			"Installing collected"*) printf '\nUnpacking them...' ;; \
		esac; done >&2; echo >&2
	@test -f $@ || { tail -n 20 .venv/pip.log >&2; \
		echo "pip failed (see .venv/pip.log). Check the network and free disk space, then run make again." >&2; exit 1; }
endef

$(READY): requirements.lock pyproject.toml | $(BIN)/pip
	$(call install,the Python packages,.)

$(DEV_READY): requirements.lock pyproject.toml | $(BIN)/pip
	$(call install,the Python packages and development tools,.[dev])
	@touch $(READY)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Whetstone needs Python 3.11 or later, and '$(PYTHON)' is older or missing. Name another: make PYTHON=python3.12" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv
