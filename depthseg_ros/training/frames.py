"""The frames of a run, and the view of each that an epoch shows."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import default_collate

from depthseg_ros.bundle.manifest import Coverage
from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.geometry.ground import CameraPose
from depthseg_ros.labels import UNLABELLED
from depthseg_ros.training.config import Augmentation
from depthseg_ros.training.extra_data import ExtraFrames
from depthseg_ros.training.feature_cache import FeatureCache
from depthseg_ros.training.views import Batch, Viewer

_PLAIN_SHARE = 1 / 7  # of fresh views, which are only mirrored or left as they are

Load = Callable[[str], LabelledFrame]


class Frames:
    """Without a cache, every view is made when it is asked for.

    An epoch's indices count through the named frames, and then through its share of `extras`.
    """

    def __init__(
        self,
        load: Load,
        names: Sequence[str],
        viewer: Viewer,
        cache: FeatureCache | None,
        extras: Sequence[ExtraFrames] = (),
    ) -> None:
        self._load, self._names, self._viewer, self._cache = load, names, viewer, cache
        self._extra_slots = [
            (extra, slot) for extra in extras for slot in range(extra.settings.per_epoch)
        ]
        self._keys = []
        self.label_counts = np.zeros(UNLABELLED + 1)
        self._poses = []
        self.have_depth = self._have_dense_depth = False
        digest = hashlib.sha256()
        for frame in map(load, names):
            digest.update(frame.digest)
            self.have_depth |= bool(frame.depth.any())
            self._have_dense_depth |= bool(frame.depth.all())
            self._poses.append(viewer.pose_of(frame))
            self.label_counts += np.bincount(frame.labels[::2, ::2].ravel(), minlength=256)
            self._keys.append(cache.key(frame) if cache else "")
        self.digest = digest.hexdigest()

    def __len__(self) -> int:
        return len(self._names) + len(self._extra_slots)

    def coverage(self) -> Coverage:
        """What the frames span, but for their most extreme, widened by the augmentation."""
        augmentation = self._viewer.augmentation
        if augmentation.views in (1, 2):  # none of them is random
            augmentation = Augmentation(zoom=(1, 1), roll_degrees=0)
        widest = round(min(*augmentation.zoom, 1) / augmentation.squash, 3)
        spans = {"focal_ratio": (widest, max(*augmentation.zoom, 1))}
        if poses := [pose for pose in self._poses if pose]:
            low, high = map(CameraPose._make, np.quantile(poses, [0.01, 0.99], axis=0))
            pitch, roll = np.radians([augmentation.pitch_degrees, augmentation.roll_degrees])
            roll += max(high.roll, -low.roll)  # mirrored views roll the other way
            ends = {
                "height": (min(low.height, self._lowest_camera(augmentation)), high.height),
                "pitch": (low.pitch - pitch, high.pitch + pitch),
                "roll": (-roll, roll),
            }
            spans |= {name: np.round(span, 3).tolist() for name, span in ends.items()}
        return Coverage(**spans)

    def _lowest_camera(self, augmentation: Augmentation) -> float:
        return (self._have_dense_depth and augmentation.lowest_camera) or np.inf

    def evenly_spaced(self, count: int) -> list[int]:
        return sorted(set(np.linspace(0, len(self._names) - 1, count).astype(int).tolist()))

    def sample_images(self, count: int) -> Iterator[Tensor]:
        """Of at most so many frames, the view that the first epoch could show."""
        rng = np.random.default_rng(0)
        for index in self.evenly_spaced(count):
            yield self.augmented([index], 0, rng, torch.device("cpu"))["image"]

    def plain(self, indices: Sequence[int], device: torch.device, seed: int = 0) -> Batch:
        return _collate([self._view(i, 0, np.random.default_rng(seed)) for i in indices], device)

    def augmented(
        self, indices: Sequence[int], epoch: int, rng: np.random.Generator, device: torch.device
    ) -> Batch:
        views = self._viewer.augmentation.views

        def choose(index: int) -> int:
            if views:
                return (index + epoch) % views
            return int(rng.integers(2)) + 2 * (rng.random() > _PLAIN_SHARE)

        def view_of(index: int) -> Batch:
            if index < len(self._names):
                return self._view(index, choose(index), rng)
            return self._extra_view(index - len(self._names), epoch, choose(index), rng)

        return _collate(list(map(view_of, indices)), device)

    def _extra_view(self, index: int, epoch: int, view: int, rng: np.random.Generator) -> Batch:
        """Its camera is unknown, so no pose is assumed and no depth is filled in."""
        extra, slot = self._extra_slots[index]
        own_share = extra.settings.teacher_share
        viewer = replace(
            self._viewer,
            augmentation=extra.settings.augmentation,
            cutouts=(),
            mounted_pose=None,
            filler=None,
            near_objects=(),
            teacher_share=self._viewer.teacher_share if own_share is None else own_share,
        )
        tensors = viewer.view(extra.load(slot, epoch), view, rng)
        return tensors | {"filled_depth": tensors["depth"]} if self._viewer.filler else tensors

    def _view(self, index: int, view: int, rng: np.random.Generator) -> Batch:
        load = partial(self._load, self._names[index])
        if self._cache:
            return self._cache.view(self._keys[index], view, load)
        return self._viewer.view(load(), view, rng)


def _collate(views: list[Batch], device: torch.device) -> Batch:
    return {name: tensor.to(device) for name, tensor in default_collate(views).items()}
