"""Where the shipped models and configuration files are."""

from pathlib import Path


def resource(folder: str) -> Path:
    """`models` or `config`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
