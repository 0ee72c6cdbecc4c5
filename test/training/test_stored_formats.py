"""What each release stored still opens. An archive holds a run and its bundle, as a release of
that format wrote them for a tiny network with arbitrary weights."""

import json
import shutil
from pathlib import Path

import pytest

from depthseg_ros import Segmenter
from depthseg_ros.bundle.manifest import FORMAT
from depthseg_ros.errors import BackendError


@pytest.fixture(scope="module", params=range(1, FORMAT))
def stored(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    shutil.unpack_archive(Path(__file__).with_name(f"format_{request.param}.tar.xz"), folder)
    assert json.loads((folder / "bundle/manifest.json").read_bytes())["format"] == request.param
    return folder


@pytest.mark.parametrize("backend", ["openvino", "torch"])
def test_a_stored_bundle_reproduces_its_reference(stored, scene, backend):
    pytest.importorskip(backend)
    segmenter = Segmenter(stored / "bundle", backend)
    assert segmenter.backend.startswith(backend)
    assert segmenter.segment(*scene, camera_pose=(1, 0, 0)).labels.max() < 40


@pytest.mark.parametrize("stored", [1], indirect=True)
def test_the_first_format_has_no_int8(stored):
    with pytest.raises(BackendError, match="no int8 calibration"):
        Segmenter(stored / "bundle", precision="int8")


def test_a_stored_run_resumes(stored, data):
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
