import platform
import zipfile

from depthseg_ros.bundle.encoder_weights import encoder_weights
from depthseg_ros.bundle.folder import Bundle, shipped_models
from tools.offline_kit import copy_encoders, needed_only_there

METADATA = """Name: library
Version: 1
Requires-Dist: everywhere
Requires-Dist: backport>=1.1; python_version < "3.10"
Requires-Dist: for-riscv; platform_machine == "riscv64"
Requires-Dist: for-tests; python_version < "3.10" and extra == "test"
"""


def test_the_offline_kit_serves_every_shipped_model(tmp_path, monkeypatch):
    copy_encoders(shipped_models(), tmp_path)
    monkeypatch.setenv("DEPTHSEG_ENCODER_DIR", str(tmp_path))
    for model in shipped_models():
        assert tmp_path in encoder_weights(Bundle(model).model.architecture.encoder).parents


def test_the_kit_has_what_only_the_robots_python_and_processor_need(tmp_path):
    with zipfile.ZipFile(tmp_path / "library-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("library-1.dist-info/METADATA", METADATA)
    assert needed_only_there(tmp_path, "3.9", "riscv64") == {"backport>=1.1", "for-riscv"}
    assert not needed_only_there(tmp_path, platform.python_version(), platform.machine())
