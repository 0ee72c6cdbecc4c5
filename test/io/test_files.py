import errno
import os
import resource
import signal
from contextlib import closing, contextmanager

import pytest

from depthseg_ros.errors import InputError
from depthseg_ros.io.bags.writer import new_bag
from depthseg_ros.io.files import new_folder
from depthseg_ros.io.images import write_image
from depthseg_ros.io.video import VideoWriter

from support import bags


@contextmanager
def room_for(size):
    """Writes fail as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def write_a(kind, destination):
    if kind == "bag":
        with new_bag(destination) as bag:
            for topic, time, message in bags.images(range(2)):
                bag.write(topic, time, message)
        return
    with new_folder(destination, is_worth_keeping=lambda: True) as folder:
        folder.mkdir()
        if kind != "mp4":
            write_image(folder / f"a.{kind}", bags.pixels(0, (24, 32, 3)))
            return
        with closing(VideoWriter(folder / "a.mp4", 30)) as video:
            video.write(bags.pixels(0))


@pytest.mark.parametrize("kind", ["png", "jpg", "tiff", "mp4", "bag"])
def test_a_full_disk_is_an_error_that_names_the_output_and_leaves_nothing(tmp_path, kind):
    with pytest.raises(OSError, match="results") as raised, room_for(700):
        write_a(kind, tmp_path / "results")
    assert raised.value.errno == errno.EFBIG
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("kind", "files"), [("png", ["a.png"]), ("bag", ["disk.mcap", "metadata.yaml"])]
)
def test_an_empty_folder_is_filled_and_not_replaced_as_a_mount_point_must_be(tmp_path, kind, files):
    (disk := tmp_path / "disk").mkdir()
    (disk / "lost+found").mkdir()
    identity, parent_changed = disk.stat().st_ino, tmp_path.stat().st_mtime_ns
    write_a(kind, disk)
    assert sorted(os.listdir(disk)) == sorted([*files, "lost+found"])
    assert (disk.stat().st_ino, tmp_path.stat().st_mtime_ns) == (identity, parent_changed)
    with pytest.raises(InputError, match="exists already"):
        write_a(kind, disk)


def test_a_result_is_kept_if_another_took_its_name_meanwhile(tmp_path):
    def race():
        with new_folder(tmp_path / "out") as folder:
            folder.mkdir()
            (folder / "a.png").write_text("slow")
            write_a("png", tmp_path / "out")

    with pytest.raises(InputError, match="the result is"):
        race()
    assert [path.read_text() for path in tmp_path.glob("out-*/a.png")] == ["slow"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_termination_leaves_nothing(tmp_path, number):
    def interrupted():
        with new_folder(tmp_path / "out") as folder:
            folder.mkdir()
            signal.raise_signal(number)

    before = signal.signal(number, signal.SIG_DFL)
    with pytest.raises(SystemExit, match=str(128 + number)):
        interrupted()
    assert signal.signal(number, before) == signal.SIG_DFL
    assert not list(tmp_path.iterdir())
