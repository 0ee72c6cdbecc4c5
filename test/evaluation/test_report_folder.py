import os
from pathlib import Path

from depthseg_ros.evaluation.report import default_folder


def test_runs_that_start_together_get_folders_of_their_own(monkeypatch):
    first = default_folder(Path("drive"))
    monkeypatch.setattr(os, "getpid", lambda: 0)
    assert default_folder(Path("drive")) != first
