import copy
import os
import platform
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from depthseg_ros.backends import reference_check, registry
from depthseg_ros.backends.reference import load_reference, write_reference
from depthseg_ros.backends.reference_check import check_reference, outputs_for
from depthseg_ros.bundle.folder import REFERENCE
from depthseg_ros.errors import BackendError


def one_cell(value, *index):
    def spoil(array):
        array[index] = value
        return array

    return spoil


def per_channel(*values):
    return np.float32(values)[:, None, None]


FAULTS = [
    ("estimate", lambda x: x * per_channel(1.08, 1, 1), "typical depth off by 8.0%"),
    ("estimate", one_cell(50, 0, slice(2)), "worst depth off"),
    ("estimate", lambda x: x + per_channel(0, 0.3, 0), "height off"),
    ("estimate", lambda x: x * per_channel(1, 1, 1.35), "height error off"),
    *(("estimate", one_cell(np.nan, channel, 3, 4), "estimate not finite") for channel in range(3)),
    ("estimate", one_cell(np.inf, 2, 3, 4), "estimate not finite"),
    ("estimate", lambda x: x[:1], r"estimate float32 \(1, 28, 36\) for"),
    ("labels", one_cell(39, slice(60)), "labels off"),
    ("labels", lambda x: x[:1], r"labels uint8 \(1, 360\) for"),
    ("labels", lambda x: x.astype(np.int32), "labels int32"),
    ("confidence", lambda x: x - x // 5, "confidence off"),
    ("probabilities", lambda x: x[:, ::-1], "probabilities off"),
    ("probabilities", lambda x: x * 1.01, "do not sum to 1"),
    ("probabilities", one_cell(np.nan, 0, 0, 0), "probabilities not finite"),
    ("probabilities", lambda _: None, "probabilities missing"),
]


@pytest.fixture(scope="module")
def reference(fast_bundle):
    return load_reference(fast_bundle, 1)


@pytest.fixture(scope="module")
def spoilt(fp32_backend, reference):
    estimate = fp32_backend.encode(reference["image"], reference["camera"])

    def backend(output, spoil):
        def encode(*_):
            return spoil(estimate.copy()) if output == "estimate" else estimate

        def segment(*inputs):
            labelled = fp32_backend.segment(*inputs)
            if output == "estimate":
                return labelled
            return labelled._replace(**{output: spoil(getattr(labelled, output))})

        return SimpleNamespace(encode=encode, segment=segment)

    return backend


@pytest.mark.parametrize("precision", ["fp16", "int8"])
@pytest.mark.parametrize(("output", "spoil", "cause"), FAULTS)
def test_each_output_can_fail(spoilt, reference, monkeypatch, precision, output, spoil, cause):
    monkeypatch.setattr(reference_check, "has_vnni", lambda: True)
    with pytest.raises(BackendError, match=cause):
        check_reference(spoilt(output, spoil), reference, precision)


def test_heights_that_are_a_decimetre_off_fail_in_fp16(spoilt, reference):
    backend = spoilt("estimate", lambda x: x + per_channel(0, 0.1, 0))
    with pytest.raises(BackendError, match="height off"):
        check_reference(backend, reference, "fp16")


@pytest.mark.parametrize("ignored", ["merge", "remembered", "kept"])
def test_a_back_end_that_ignores_part_of_a_blend_fails(fp32_backend, reference, ignored):
    def segment(depth, measured, camera, blend=None):
        blend = blend and blend._replace(**{ignored: None})
        return fp32_backend.segment(depth, measured, camera, blend)

    backend = SimpleNamespace(encode=fp32_backend.encode, segment=segment)
    with pytest.raises(BackendError, match="blended probabilities wrong"):
        check_reference(backend, reference, "fp32")


def test_a_reference_that_cannot_be_completed_still_refuses_nan(
    fast_bundle, reference, spoilt, monkeypatch, tmp_path
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(registry, "OPTIONS", ())
    as_format_2 = reference | {"estimate": reference["estimate"][0]}
    del as_format_2["probabilities"]
    np.savez(tmp_path / REFERENCE, **as_format_2)
    older = copy.copy(fast_bundle)
    older.folder = tmp_path
    stored = load_reference(older, 1)
    assert "probabilities" not in stored
    check_reference(spoilt("estimate", np.copy), stored, "fp32")
    with pytest.raises(BackendError, match="estimate not finite"):
        check_reference(spoilt("estimate", one_cell(np.nan, 1, 0, 0)), stored, "fp32")


def test_a_new_reference_holds_every_output(fp32_backend, reference, tmp_path):
    inputs = {name: reference[name] for name in ("image", "depth", "measured", "camera")}
    write_reference(fp32_backend, inputs, tmp_path / REFERENCE)
    written = load_reference(SimpleNamespace(folder=tmp_path), 1)
    assert (written["estimate"].shape, written["probabilities"].shape) == (
        (3, 28, 36),
        (28, 36, 40),
    )
    np.testing.assert_equal(written, inputs | outputs_for(fp32_backend, inputs))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="int8 is the default only on x86-64")
def test_int8_passes_on_a_processor_with_neither_vnni_nor_bfloat16():
    code = """
from depthseg_ros.backends import open_backend, processor
from depthseg_ros.bundle.folder import Bundle
assert not processor.has_vnni()
open_backend(Bundle("indoor"), "openvino", "int8", 0)
"""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    run = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
