"""Configurations, and laying one over another."""

import pytest

torch = pytest.importorskip("torch")

from depthseg_ros.bundle.folder import Bundle
from depthseg_ros.errors import InputError
from depthseg_ros.resources import resource
from depthseg_ros.training.config import TrainingConfig

from support.training import SMALL


@pytest.mark.parametrize("name", ["indoor", "fast", "outdoor", "indoor_large"])
def test_the_shipped_models_come_from_the_shipped_configurations(name):
    config = TrainingConfig.load(resource("config") / f"{name}.yaml")
    assert config.architecture == Bundle(name).model.architecture


def test_configurations_extend_and_change_one_another(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: paper/dfn.yaml\nschedule: {epochs: 2}\n")
    config = TrainingConfig.load(tmp_path / "mine.yaml", ["paper/cpu_scale.yaml", "seed=4"])
    assert (config.architecture.backbone.name, config.architecture.backbone.imagenet) == (
        "resnet18",
        True,
    )
    assert (config.architecture.locality, config.seed) == ("none", 4)
    (tmp_path / "a.yaml").write_text("extends: b.yaml")
    (tmp_path / "b.yaml").write_text("extends: a.yaml")
    with pytest.raises(InputError, match="extends itself"):
        TrainingConfig.load(tmp_path / "a.yaml")


def test_a_misspelt_setting_is_named(tmp_path):
    (tmp_path / "typo.yaml").write_text(SMALL.replace("epochs", "epoch"))
    with pytest.raises(InputError, match=r"typo\.yaml: schedule\.epoch: Extra inputs"):
        TrainingConfig.load(tmp_path / "typo.yaml")


@pytest.mark.parametrize("name", ["${seed}", "a${b", "???"])
def test_a_name_stays_text(name):
    assert TrainingConfig.load(resource("config") / "fast.yaml", [f"name={name}"]).name == name
