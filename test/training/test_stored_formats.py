"""What the first release stored still opens. The archive holds a run and its bundle, as that
release wrote them for a tiny network with random weights."""

import shutil
from pathlib import Path

import pytest

from depthseg_ros import Segmenter
from depthseg_ros.errors import BackendError


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format_1")
    shutil.unpack_archive(Path(__file__).with_name("format_1.tar.xz"), folder)
    return folder


@pytest.mark.parametrize("backend", ["openvino", "torch"])
def test_a_format_1_bundle_reproduces_its_reference(stored, scene, backend):
    pytest.importorskip(backend)
    segmenter = Segmenter(stored / "bundle", backend)
    assert segmenter.backend.startswith(f"{backend} fp")
    assert segmenter.segment(*scene, camera_pose=(1, 0, 0)).labels.max() < 40
    with pytest.raises(BackendError, match="no int8 calibration"):
        Segmenter(stored / "bundle", precision="int8")


def test_a_format_1_run_resumes(stored, data):
    pytest.importorskip("torch")
    from depthseg_ros.training.checkpoint import Checkpoint

    from support.command import depthseg

    for name in ("rgb", "depth", "labels"):
        (stored / name).symlink_to(data / "nyudv2" / name)
    (stored / "train.txt").write_text("0003 0100")
    before = Checkpoint.load(stored / "run")
    depthseg("train", stored / "config.yaml", stored, "-o", stored / "run")
    after = Checkpoint.load(stored / "run")
    assert (before.progress.epochs_done, after.progress.epochs_done) == (1, 2)
    assert after.tensors["optimiser/0/step"] == before.tensors["optimiser/0/step"] + 1
