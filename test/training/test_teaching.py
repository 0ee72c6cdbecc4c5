"""Learning from a teacher, and from images with coarse labels or none."""

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from depthseg_ros.datasets import open_dataset
from depthseg_ros.errors import InputError
from depthseg_ros.training.checkpoint import Checkpoint
from depthseg_ros.training.config import TrainingConfig
from depthseg_ros.training.experiment import Experiment
from depthseg_ros.training.losses import coarse_loss, teacher_loss

from support.command import depthseg
from support.own_folder import write_folder
from support.training import SMALL, two_frames

CPU = torch.device("cpu")
COARSE = "{floor: [floor], shelf unit: [cabinet, bed, Refrigerator]}"


def logits_for(*probabilities):
    return torch.tensor(probabilities).log().view(1, -1, 1, 1).requires_grad_()


def test_a_coarse_label_accepts_any_class_within_it():
    members, shares = torch.tensor([[1.0, 1, 0]]), torch.ones(1, 1, 1, 1)
    for split in (0.1, 0.7):
        loss = coarse_loss(logits_for(split, 0.8 - split, 0.2), shares, members)
        assert loss.item() == pytest.approx(-np.log(0.8))
    assert coarse_loss(logits_for(0.1, 0.1, 0.8), 0 * shares, members).item() == 0


def test_a_teacher_chooses_only_among_the_classes_that_a_label_allows():
    taught, allowed = torch.tensor([[[[0.1, 0.3, 0.6]]]]), torch.tensor([1.0, 1, 0])
    assert teacher_loss(logits_for(0.25, 0.75, 1e-9), taught, allowed).item() < 1e-6
    assert teacher_loss(logits_for(0.1, 0.3, 0.6), taught, allowed).item() > 0.9
    passed_over = teacher_loss(logits := logits_for(0.1, 0.3, 0.6), 0 * taught, allowed)
    passed_over.backward()
    assert not logits.grad.any()


@pytest.fixture
def run(data, frames, tmp_path):
    """The configuration's file, the dataset, and changes that add a teacher and two folders."""
    (tmp_path / "small.yaml").write_text(SMALL)
    other = write_folder(tmp_path / "other", [(rgb, ids, None) for rgb, ids, _ in frames[:3]])
    extras = (
        f"{{folder: '{other}', per_epoch: 1, terms: Ours., classes: {COARSE}}}, "
        f"{{folder: '{other / 'images'}', per_epoch: 1, terms: Theirs.}}"
    )
    changes = ["augmentation.views=null", "teacher=fast", f"extra_data=[{extras}]"]
    return tmp_path / "small.yaml", two_frames(data, tmp_path / "data"), changes


def experiment_of(run, *more):
    path, dataset, changes = run
    config = TrainingConfig.load(path, [*changes, *more])
    return Experiment(config, open_dataset(dataset), path.parent / "views")


def test_the_teacher_labels_the_very_view_that_is_trained_on(run):
    experiment = experiment_of(run, "augmentation.poor_share=1")
    frames = experiment.training_frames()
    batch = frames.augmented([0, 1, 0, 1], 0, np.random.default_rng(0), CPU)
    truth, taught = batch["labels"][:, 2::4, 2::4], batch["taught"].argmax(-1)
    assert (taught == truth)[truth != 255].float().mean() > 0.8


def test_extra_frames_bring_coarse_labels_or_none(run):
    experiment = experiment_of(run)
    frames, classes = experiment.training_frames(), experiment.model.classes
    assert len(frames) == 4
    assert [classes[i] for i in experiment.label_groups[40]] == ["cabinet", "bed", classes[23]]
    views = [frames.augmented([2, 3], epoch, np.random.default_rng(0), CPU) for epoch in range(3)]
    coarse, bare = torch.stack([view["labels"] for view in views], 1)
    assert set(coarse.unique().tolist()) == {classes.index("floor"), 40, 255}
    assert set(bare.unique().tolist()) == {255}
    assert len({view["image"].sum().item() for view in views}) == 3


def test_extra_frames_may_have_their_own_share_of_the_teacher(run, tmp_path):
    bare = f"{{folder: '{tmp_path / 'other/images'}', per_epoch: 1, terms: x, teacher_share: 1}}"
    frames = experiment_of(
        run, "schedule.teacher_share=0", f"extra_data=[{bare}]"
    ).training_frames()
    own, extra = frames.augmented([0, 2], 0, np.random.default_rng(0), CPU)["taught"]
    assert not own.any()
    assert extra.sum(-1).min() > 0.99


def test_a_taught_run_is_calibrated_and_names_its_sources(run, tmp_path):
    path, dataset, changes = run
    options = [f"--set={change}" for change in (*changes, "schedule.epochs=3")]
    depthseg("train", path, dataset, *options, "-o", tmp_path / "run")
    progress = Checkpoint.load(tmp_path / "run").progress
    assert progress.temperature < 1  # three epochs leave it far less sure than its teacher
    assert "model-labelled, by `fast`" in progress.model.data
    assert "Ours.\n\nTheirs." in progress.model.terms


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("teacher=outdoor", "outdoor does not label the classes of small"),
        ("teacher=null", "extra_data without classes needs a teacher"),
        ("augmentation.views=2", "augmentation.views must be null"),
        ("extra_data=[{folder: nowhere, per_epoch: 1, terms: x}]", "there is no folder nowhere"),
        (
            "extra_data=[{folder: x, per_epoch: 1, terms: x, classes: {a: [tram]}}]",
            "small has no class tram",
        ),
    ],
)
def test_what_cannot_be_taught_is_refused_by_name(run, change, message):
    with pytest.raises(InputError, match=message):
        experiment_of(run, change)
