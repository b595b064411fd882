PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed

# What `make benchmark` indexes and searches.
VIDEOS ?= sample.mp4

.PHONY: demo test lint benchmark gpu-check system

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

benchmark: $(READY) $(filter sample.mp4,$(VIDEOS))
	$(BIN)/python -m benchmarks.speed $(VIDEOS)
	$(BIN)/python -m benchmarks.scale

gpu-check: $(READY)
	$(BIN)/python -m benchmarks.gpu_check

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
