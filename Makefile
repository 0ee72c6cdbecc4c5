# A sourced ROS 2 needs its own Python. ROS's wheels have no build for 3.15 yet.
PINNED_PYTHON := $(if $(ROS_DISTRO),,$(shell command -v python$(file <.python-version)))
VENV_PYTHON := $(or $(PYTHON),$(PINNED_PYTHON),python3)
PYTHON ?= python3
WORKERS ?= 2
BIN := .venv/bin
INSTALLED := $(if $(VIRTUAL_ENV),python,$(or $(wildcard $(BIN)/python),$(PYTHON)))

# With ROS 2 sourced, the environment builds on it. Without, ROS comes as wheels.
ifdef ROS_DISTRO
  VENV_OPTIONS := --system-site-packages
  ROS_REQUIREMENTS := "$$($(PYTHON) -c 'import numpy as n; print("numpy==" + n.__version__[0] + ".*")')"
else
  ROS_REQUIREMENTS := -r requirements/ros-wheels.txt
endif

# On a Jetson, TensorRT is one of the system's packages.
ifneq ($(wildcard /etc/nv_tegra_release),)
  VENV_OPTIONS := --system-site-packages
endif

# The oldest and the newest that we claim. Each has a folder of its own, since PyTorch pins a third.
TRITONS := 3.6 3.9
OTHER_VERSIONS := $(TRITONS:%=.venv/other-versions/triton-%)

.PHONY: setup demo test test-jazzy lint gpu-check offline-kit

setup: .venv/.gpu

demo: .venv/.gpu
	$(BIN)/python -m tools.demo

# Most tests keep only one core busy, so two workers of one thread each end sooner than one of two.
test: .venv/.development $(OTHER_VERSIONS)
	$(BIN)/python tools/install_pycuda.py $(PYCUDA_OPTIONS)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n $(WORKERS) --dist worksteal

test-jazzy:
	tools/test_on_jazzy.sh

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# It installs nothing, so that it runs on a machine without a network.
gpu-check:
	$(INSTALLED) -m tools.gpu_check $(MODEL:%=--model=%) $(PEER:%=--peer=%) \
		$(PATIENCE:%=--patience=%) $(if $(REHEARSE),--rehearse)

offline-kit: .venv/.runtime
	$(BIN)/python -m tools.offline_kit $(KIT_OPTIONS)

.venv/.runtime: setup.py requirements/robot.txt requirements/ros-wheels.txt tools/build_messages.py
	$(VENV_PYTHON) -m venv $(VENV_OPTIONS) .venv
	$(BIN)/pip install --quiet -e . scikit-image $(ROS_REQUIREMENTS)
	$(if $(ROS_DISTRO),,$(BIN)/python tools/build_messages.py)
	touch $@

# If this fails it says why, the CPU is used, and the next run tries again.
.venv/.gpu: .venv/.runtime
	-$(BIN)/python -m depthseg_ros.cli install-gpu && touch $@

.venv/other-versions/triton-%: | .venv/.runtime
	$(BIN)/pip install --quiet --no-deps --no-compile --target $@ "triton==$*.*"

.venv/.development: .venv/.runtime requirements/development.txt
	$(BIN)/pip install --quiet -r requirements/development.txt $(ROS_REQUIREMENTS)
	touch $@
