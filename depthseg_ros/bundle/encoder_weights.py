"""Finding a pretrained encoder: in a folder, in the hub's cache, or on the hub."""

import logging
import os
from pathlib import Path

from depthseg_ros.bundle.architecture import EncoderSource
from depthseg_ros.errors import BundleError
from depthseg_ros.io.files import sha256

log = logging.getLogger(__name__)

FILE = "model.safetensors"
FOLDER_VARIABLE = "DEPTHSEG_ENCODER_DIR"


def encoder_weights(source: EncoderSource) -> Path:
    """The encoder's safetensors file, checked against its pinned hash."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        return _from_folder(source, Path(folder).expanduser())
    path = _from_hub(source)
    if sha256(path) != source.sha256:
        raise BundleError(f"{_mismatch(path, source)}; delete it and fetch it again")
    return path


def place_in(folder: Path, source: EncoderSource) -> Path:
    """Where an encoder goes in a folder that may hold several."""
    return folder / source.repository / FILE


def _from_folder(source: EncoderSource, folder: Path) -> Path:
    """A folder for one encoder may hold the file itself."""
    place = place_in(folder, source)
    present = [path for path in (place, folder / FILE) if path.is_file()]
    for path in present:
        if sha256(path) == source.sha256:
            return path
    fault = _mismatch(present[0], source) if present else f"there is no {place}"
    raise BundleError(f"{FOLDER_VARIABLE} is set, but {fault}. Save {_address(source)} as {place}")


def _from_hub(source: EncoderSource) -> Path:
    import huggingface_hub  # slow to import, and a warm start never gets here

    cached = huggingface_hub.try_to_load_from_cache(
        source.repository, FILE, revision=source.revision
    )
    if isinstance(cached, str):
        return Path(cached)
    log.info("downloading the encoder %s, once", source.repository)
    try:
        return Path(
            huggingface_hub.hf_hub_download(source.repository, FILE, revision=source.revision)
        )
    except Exception as error:  # the hub's HTTP client, and so its errors, vary by version
        raise BundleError(
            f"cannot download the encoder ({error}). Without a network, save {_address(source)} "
            f"as {place_in(Path('FOLDER'), source)} and set {FOLDER_VARIABLE} to FOLDER"
        ) from error


def _mismatch(path: Path, source: EncoderSource) -> str:
    return f"{path} is damaged, or is not {source.repository} at revision {source.revision}"


def _address(source: EncoderSource) -> str:
    return f"https://huggingface.co/{source.repository}/resolve/{source.revision}/{FILE}"
