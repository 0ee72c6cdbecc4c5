"""The `depthseg` command, in this process."""

import json

from typer.testing import CliRunner

from depthseg_ros.cli.__main__ import app


def depthseg(*arguments):
    """Errors that `main` would print are raised."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def evaluate(source, folder, *arguments):
    assert depthseg("eval", source, "-o", folder, *arguments).exit_code == 0
    return json.loads((folder / "report.json").read_text())
