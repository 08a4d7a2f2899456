# Each target sets up what it needs: a virtual environment, and on Debian or Ubuntu the system's packages.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

QT_PACKAGES := libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 \
	libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 fonts-inter
X_PACKAGES := xvfb xdotool chromium
INSTALLER_PACKAGES := nsis gcc-mingw-w64-x86-64-win32
WINE_PACKAGES := wine wine64 xvfb xauth xdotool

.PHONY: run test lint installer test-windows bench soak pictures torch qt-packages x-packages

run: qt-packages $(VENV)/.app
	$(BIN)/nnbuilder $(ARGS)

test: x-packages $(VENV)/.test
	$(BIN)/pytest -q -n 2 $(ARGS)

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

installer: qt-packages $(VENV)/.test
	@command -v micromamba >/dev/null || { echo "This needs micromamba on PATH. See docs/installing.md."; exit 1; }
	$(call apt_install,$(INSTALLER_PACKAGES))
	$(BIN)/python -m installer.build

test-windows: installer
	$(call apt_install,$(WINE_PACKAGES))
	xvfb-run -a -n 77 -s "-screen 0 1920x1080x24" $(BIN)/pytest -v -rP tests/windows $(ARGS)

# `make bench ONLY=training` runs one benchmark. `make bench ONLY=quality TABLES=folder` compares on your own tables.
bench: x-packages $(VENV)/.bench
	@for script in tests/benchmarks/bench_$(or $(ONLY),*).py; do \
		case $$script in *quality*) set -- $(if $(TABLES),"$(TABLES)");; *) set --;; esac; \
		env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m tests.benchmarks.$$(basename $$script .py) "$$@" || exit 1; \
	done

soak: x-packages $(VENV)/.test
	$(BIN)/python -m tests.benchmarks.soak $(ONLY)

pictures: x-packages $(VENV)/.test
	$(BIN)/python -m tests.pictures

torch: $(VENV)/.torch

$(BIN)/pip:
	$(if $(shell $(PYTHON) -c 'import ensurepip' 2>&1),$(call apt_install,python3-venv))
	$(PYTHON) -m venv $(VENV)

$(VENV)/.app: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	@touch $@

$(VENV)/.test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[test]"
	@touch $@

$(VENV)/.torch: $(VENV)/.test
	$(BIN)/pip install -q -e ".[torch]"
	@touch $@

$(VENV)/.bench: $(VENV)/.torch
	$(BIN)/pip install -q -e ".[bench]"
	@touch $@

# Asks apt, without changing anything, whether a package is missing; only then does it install.
define apt_install
	@if command -v apt-get >/dev/null && ! LC_ALL=C apt-get -s --no-upgrade install $(1) 2>/dev/null | grep -q ' 0 newly installed'; then \
		echo "Installing system packages: $(1)"; \
		as_root=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$as_root apt-get update -qq; \
		$$as_root apt-get install -y -qq --no-upgrade $(1) || echo "They could not be installed; trying without."; \
	fi
endef

qt-packages:
	$(call apt_install,$(QT_PACKAGES))

x-packages: qt-packages
	$(call apt_install,$(X_PACKAGES))
