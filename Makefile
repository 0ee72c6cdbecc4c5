PYTHON ?= python3
BIN := .venv/bin
INSTALLED := $(if $(VIRTUAL_ENV),python,$(or $(wildcard $(BIN)/python),$(PYTHON)))

# With ROS 2 sourced, the environment builds on it. Without, ROS comes as wheels.
ifdef ROS_DISTRO
  VENV_OPTIONS := --system-site-packages
  ROS_REQUIREMENTS := "$$($(PYTHON) -c 'import numpy as n; print("numpy==" + n.__version__[0] + ".*")')"
else
  ROS_REQUIREMENTS := -r requirements/ros-wheels.txt
endif

.PHONY: setup demo test lint gpu-check offline-kit

setup: .venv/.runtime

demo: .venv/.runtime
	$(BIN)/python -m tools.demo

test: .venv/.development
	$(BIN)/python -m pytest

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# It installs nothing, so that it runs on a machine without a network.
gpu-check:
	$(INSTALLED) -m tools.gpu_check $(if $(PEER),--peer "$(PEER)")

offline-kit: .venv/.runtime
	$(BIN)/python -m tools.offline_kit $(KIT_OPTIONS)

.venv/.runtime: setup.py requirements/robot.txt requirements/ros-wheels.txt tools/build_messages.py
	$(PYTHON) -m venv $(VENV_OPTIONS) .venv
	$(BIN)/pip install --quiet -e . scikit-image $(ROS_REQUIREMENTS)
	$(if $(ROS_DISTRO),,$(BIN)/python tools/build_messages.py)
	touch $@

.venv/.development: .venv/.runtime requirements/development.txt
	$(BIN)/pip install --quiet -r requirements/development.txt $(ROS_REQUIREMENTS)
	touch $@
