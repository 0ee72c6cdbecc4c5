"""All of the TensorRT back end, over stand-ins for the driver and the engines.

Run by test_tensorrt.py, which builds the driver.
"""

import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pycuda.driver
import pytest
import tensorrt
from stand_in_driver import counter, device_array, watch

from depthseg_ros import Segmenter
from depthseg_ros.backends import forget_failures, open_backend, plugin_trial, progress
from depthseg_ros.backends.contract import Blend
from depthseg_ros.backends.device import DeviceTensors, first_gpu
from depthseg_ros.backends.reference import load_reference
from depthseg_ros.backends.reference_check import outputs_for
from depthseg_ros.bundle.cache import cache_folder
from depthseg_ros.depth.estimate_channels import EstimateChannel
from depthseg_ros.errors import BackendError
from trt_plugins.driver import Graph

from support.command import depthseg

PLUGIN, PLAIN, FP32 = "tensorrt fp16 with plugin", "tensorrt fp16", "tensorrt fp32"


@pytest.fixture(scope="session")
def own_cache():
    """The calling test's, where the graphs are assembled already."""


@pytest.fixture(autouse=True)
def leaves_nothing_behind():
    """Without a garbage collection: closing must free at once, in its own context."""
    names = "live_objects", "pushed_contexts", "violations"
    before = {name: counter(name).value for name in names}
    yield
    watch("")
    forget_failures()
    assert {name: counter(name).value for name in names} == before


@pytest.fixture
def chosen(fast_bundle):
    def name_of_the_back_end(backend="tensorrt", precision="auto", **options):
        name, opened = open_backend(fast_bundle, backend, precision, 1, **options)
        opened.close()
        return name

    return name_of_the_back_end


@pytest.fixture
def children(monkeypatch):
    """What `progress` said as each child process was started."""
    started, run = [], subprocess.run

    def noting(command, **options):
        if plugin_trial.__name__ in str(command):
            started.append(progress.current())
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", noting)
    return started


@pytest.fixture
def uncached():
    """Hides cached files until the test ends."""
    hidden = []

    def hide(pattern):
        hidden.extend(path.rename(f"{path}.hidden") for path in list(cache_folder().glob(pattern)))

    yield hide
    for path in hidden:
        path.replace(path.with_suffix(""))


def test_the_plugin_is_tried_once_in_a_child(
    chosen, children, uncached, caplog, tmp_path, monkeypatch
):
    uncached("*.passed")
    (tmp_path / "numpy.py").write_text("raise ImportError('from the working folder')")
    monkeypatch.chdir(tmp_path)
    assert chosen("auto") == chosen("auto") == PLUGIN
    (activity,) = children
    assert activity.startswith("building and trying the fp16 engine with the plugin")
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


@pytest.mark.parametrize(
    ("precision", "plugin"), [("fp16", True), ("fp16", False), ("fp32", False)]
)
def test_gives_the_references_labels_from_other_threads(fast_bundle, precision, plugin):
    reference = load_reference(fast_bundle, 1)
    with ThreadPoolExecutor(1) as opener, ThreadPoolExecutor(1) as runner:
        opening = opener.submit(open_backend, fast_bundle, "tensorrt", precision, 1, plugin=plugin)
        _, backend = opening.result()
        counter("graph_launches").value = counter("kernel_launches").value = 0
        outputs = runner.submit(outputs_for, backend, reference).result()
        backend.close()
    backend.close()
    assert np.mean(outputs["labels"] == reference["labels"]) > 0.998
    for channel in EstimateChannel:
        metres = 0.002 if channel == EstimateChannel.HEIGHT else 0  # heights pass through zero
        np.testing.assert_allclose(
            outputs["estimate"][channel], reference["estimate"][channel], rtol=0.005, atol=metres
        )
    assert (counter("graph_launches").value, counter("kernel_launches").value) == (2, 3 * plugin)


def test_a_real_frame_is_labelled_as_on_the_cpu(scene):
    cpu = Segmenter("fast", "openvino", precision="fp32", threads=1)
    with closing(Segmenter("fast")) as gpu:
        assert gpu.backend == PLUGIN
        with_depth, without = gpu.segment(*scene), gpu.segment(scene[0])
        features = gpu._backend.features()
    assert np.mean(with_depth.labels == cpu.segment(*scene).labels) > 0.995
    assert np.mean(without.labels == cpu.segment(scene[0]).labels) > 0.995
    assert features.dtype == np.float32
    np.testing.assert_allclose(features, cpu._backend.features(), atol=0.05)


def test_a_blend_is_uploaded_only_when_it_changes_something(fast_bundle):
    reference = load_reference(fast_bundle, 1)
    inputs = reference["depth"], reference["measured"], reference["camera"]
    blend = Blend(remembered=reference["probabilities"], kept=np.ones((28, 36), np.float32))

    def uploads(blend):
        watch("cuMemcpyHtoDAsync_v2")  # those in the graph are not calls
        backend.segment(*inputs, blend)
        return counter("watched_calls").value

    with closing(open_backend(fast_bundle, "tensorrt", "fp16", 1, plugin=False)[1]) as backend:
        backend.segment(*inputs)
        assert [uploads(each) for each in (None, blend, None, None)] == [0, 2, 2, 0]


@pytest.mark.parametrize("call", ["first", "last"])
@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("cuStreamCreate", PLAIN),
        ("cuMemHostAlloc", PLAIN),
        ("cuMemAlloc_v2", PLAIN),
        ("cuMemcpyHtoDAsync_v2", PLAIN),
        ("cuStreamSynchronize", PLAIN),
        ("cuCtxGetDevice", PLAIN),
        ("cuModuleLoadData", PLAIN),
        ("cuModuleGetFunction", PLAIN),
        ("cuGraphLaunch", PLAIN),
        ("cuStreamBeginCapture_v2", f"{PLUGIN}, without graphs"),
        ("cuStreamEndCapture", f"{PLUGIN}, without graphs"),
        ("cuGraphInstantiateWithFlags", f"{PLUGIN}, without graphs"),
        ("cuMemcpyDtoHAsync_v2", {"first": PLAIN, "last": f"{PLUGIN}, without graphs"}),
        ("cuLaunchKernel", {"first": PLAIN, "last": f"{PLUGIN}, without graphs"}),
    ],
)
def test_a_driver_call_fails(chosen, calls_in_opening, function, expected, call):
    if (function, call) == ("cuMemAlloc_v2", "first"):
        expected = PLUGIN  # the engine does not load, and is built and loaded again
    watch(function, 1 if call == "first" else calls_in_opening(function))
    assert chosen() == (expected[call] if isinstance(expected, dict) else expected)


@pytest.fixture
def calls_in_opening(fast_bundle):
    def count(function):
        watch(function)
        with closing(open_backend(fast_bundle, "tensorrt", "auto", 1)[1]):
            return counter("watched_calls").value

    return count


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("create_execution_context", "is GPU memory full"),
        ("set_tensor_address", "refuses the address"),
        ("execute", "failed to run the engine"),
        ("deserialise", "cannot load the encode engine"),
    ],
)
def test_a_step_of_tensorrts_fails(chosen, monkeypatch, fault, cause):
    monkeypatch.setenv("STAND_IN_FAULTS", fault)
    with pytest.raises(BackendError, match=cause):
        chosen(precision="fp16")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("abort", "trial died (Aborted)"),
        ("illegal_address", "illegal address"),
        ("hang", "trial did not finish in time"),
        ("wrong_result", "does not reproduce the bundle's reference"),
        ("build_with_plugin", "failed to build the engine"),
    ],
)
def test_a_faulty_plugin_is_tried_once_and_harms_nothing(
    chosen, children, uncached, monkeypatch, caplog, fault, cause
):
    uncached("*.passed")
    if fault == "build_with_plugin":
        uncached("segment_plugin*.engine")
    if fault == "hang":
        monkeypatch.setattr(plugin_trial, "RUN_SECONDS", 2)
    monkeypatch.setenv("STAND_IN_FAULTS", fault)
    assert chosen() == chosen() == PLAIN
    assert len(children) == 1
    first, second = caplog.messages
    assert cause in first
    assert cause in second
    assert "`depthseg build-engine` tries again" in second


def test_a_trial_that_is_interrupted_gives_no_verdict(chosen, uncached, monkeypatch, tmp_path):
    uncached("*.passed")
    (python := tmp_path / "python").write_text("#!/bin/sh\nkill -TERM $$\n")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    assert chosen() == PLAIN
    assert not list(cache_folder().glob("*.failed"))


def test_without_triton_or_with_the_plugin_off_no_child_starts(
    chosen, children, uncached, monkeypatch
):
    uncached("*.passed")
    assert chosen(plugin=False) == PLAIN
    monkeypatch.setitem(sys.modules, "triton", None)
    assert chosen() == PLAIN
    assert not children


def test_a_failed_build_waits_for_build_engine(chosen, uncached, monkeypatch, caplog):
    uncached("segment.fp32*.engine")
    monkeypatch.setenv("STAND_IN_FAULTS", "build")
    monkeypatch.setitem(sys.modules, "depthseg_ros.backends.pytorch", None)  # as on a robot
    assert chosen("auto", "fp32", plugin=False) == "openvino fp32"
    (line,) = caplog.messages
    assert "GPU is present" in line

    monkeypatch.delenv("STAND_IN_FAULTS")
    builds = tensorrt.Builder.builds
    with pytest.raises(BackendError, match="at an earlier start, TensorRT failed to build"):
        chosen(precision="fp32", plugin=False)
    assert tensorrt.Builder.builds == builds
    command = depthseg("build-engine", "--model", "fast", "--precision", "fp32", "--no-plugin")
    assert command.output.startswith(f"{FP32} reproduces the reference")
    assert chosen("auto", "fp32", plugin=False) == FP32


def test_a_graph_that_does_not_parse(chosen, uncached, monkeypatch):
    uncached("segment.fp16*.engine")
    monkeypatch.setenv("STAND_IN_FAULTS", "parse")
    with pytest.raises(BackendError, match="cannot parse the graph: a fault was put in"):
        chosen(precision="fp16", plugin=False)


def test_the_stand_in_itself_sees_a_leak_a_missing_wait_and_broken_rules():
    violations, live = counter("violations"), counter("live_objects")
    violations_before, live_before = violations.value, live.value
    with first_gpu().current():
        tensors = DeviceTensors()
        on_device = device_array(tensors.allocate("x", (1,), np.float32), 1, np.float32)
        assert live.value == live_before + 3
        assert np.isnan(on_device[0])
        tensors.wait()
        assert on_device[0] == 1
        with pytest.raises(pycuda.driver.Error):
            Graph(tensors.stream_handle, tensors.wait)
    with pytest.raises(pycuda.driver.Error):
        tensors.upload("x")
    with first_gpu().current():
        tensors.close()
    assert violations.value == violations_before + 2
    violations.value = violations_before
