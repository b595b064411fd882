PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed

# The benchmarks compare with the baselines in TOOLS, on the videos that TOOLS/build_sets.py wrote to SETS.
TOOLS ?= ../shared/tools
SETS ?= ../sets

.PHONY: demo test lint benchmark system

demo: $(READY) sample.mp4
	$(BIN)/zsvmr locate sample.mp4 "a cup of coffee" --top 3

test: $(READY) system
	$(BIN)/zsvmr download
	$(BIN)/pytest -q

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

benchmark: $(READY)
	$(BIN)/python -m benchmarks.speed $(TOOLS) $(SETS)
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m pip install --quiet faster-whisper
	$(BIN)/python -m benchmarks.speech $(TOOLS) $(SETS)

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

sample.mp4: | $(READY)
	$(BIN)/python -m tests.sample $@

# The tests drive two real browsers, pipe through jq, speak with eSpeak NG, and give Ray a network of its own.
system:
	@command -v chromium >/dev/null && command -v firefox-esr >/dev/null && \
	command -v jq >/dev/null && command -v ip >/dev/null && command -v espeak-ng >/dev/null || \
	if command -v apt-get >/dev/null && [ "$$(id -u)" = 0 ]; then \
		apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium firefox-esr libavcodec-extra jq iproute2 espeak-ng; \
	else echo "Some tests need Chromium, Firefox, jq, espeak-ng and, on Linux, iproute2 on the PATH."; fi
