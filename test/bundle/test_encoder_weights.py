import hashlib

import pytest

from depthseg_ros.bundle.architecture import EncoderSource
from depthseg_ros.bundle.encoder_weights import encoder_weights
from depthseg_ros.errors import BundleError

SMALL, BASE = (
    EncoderSource(repository=f"timm/{name}", sha256=hashlib.sha256(name.encode()).hexdigest())
    for name in ("small", "base")
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DEPTHSEG_ENCODER_DIR", str(tmp_path))
    return tmp_path


def refusal(source):
    with pytest.raises(BundleError) as error:
        encoder_weights(source)
    return str(error.value)


def test_a_folder_with_one_encoder_says_where_a_second_goes(folder):
    place = folder / "timm/base/model.safetensors"
    remedy = f"timm/base/resolve/{BASE.revision}/model.safetensors as {place}"
    assert f"there is no {place}" in refusal(BASE)
    assert refusal(BASE).endswith(remedy)

    (folder / "model.safetensors").write_text("small")
    assert "is damaged, or is not timm/base" in refusal(BASE)
    assert refusal(BASE).endswith(remedy)

    place.parent.mkdir(parents=True)
    place.write_text("bas")
    assert f"{place} is damaged" in refusal(BASE)

    place.write_text("base")
    assert [encoder_weights(source).read_text() for source in (SMALL, BASE)] == ["small", "base"]
