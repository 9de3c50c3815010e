"""Finds the server that came with this package, and a Node that can run it."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from .errors import SERVE_ERROR, AfterstateError

_PACKAGE = Path(__file__).resolve().parent
_MAIN = "dist/cli/main.js"
_GET_NODE = (
    "Install it from https://nodejs.org or with `conda install -c conda-forge nodejs`, "
    "or set AFTERSTATE_NODE to the path of one."
)


def find_server() -> tuple[str, str]:
    """The paths of Node and of the server's command."""
    root = _server_root()
    min_version = json.loads((root / "package.json").read_text(encoding="utf-8"))["engines"]["node"].removeprefix(">=")
    return _find_node(min_version), str(root / _MAIN)


def _server_root() -> Path:
    bundled, checkout = _PACKAGE / "_server", (_PACKAGE / "../../../..").resolve()
    root = bundled if bundled.is_dir() else checkout
    if (root / _MAIN).is_file():
        return root
    note = bundled / "absent.txt"
    if not note.is_file():
        raise AfterstateError(SERVE_ERROR, f"The server is not built. Run `npm ci` in {checkout}.")
    raise AfterstateError(
        SERVE_ERROR,
        f"afterstate-env was installed without its server, because {note.read_text(encoding='utf-8')}.\n"
        "Install Node, which brings npm, and install afterstate-env again without pip's cache; or install a wheel "
        "that was built where npm is. The clients work as they are, with a server that runs elsewhere.",
    )


def _find_node(min_version: str) -> str:
    needed = f"The afterstate server needs Node {min_version} or newer"
    named = os.environ.get("AFTERSTATE_NODE")
    # A conda or virtual environment that is not activated may still have a Node next to its Python.
    candidates = [shutil.which(named)] if named else [shutil.which("node"), shutil.which("node", path=_python_folder())]
    found = {node: _version_of(node) for node in candidates if node}
    for node, version in found.items():
        if _version_numbers(version) >= _version_numbers(min_version):
            return node
    problem = " and ".join(f"{node} is {version or 'not Node'}" for node, version in found.items())
    absent = f"AFTERSTATE_NODE is {named}, which can't be run" if named else "there is none on the PATH"
    raise AfterstateError(SERVE_ERROR, f"{needed}, and {problem or absent}. {_GET_NODE}")


def _python_folder() -> str:
    return str(Path(sys.executable).parent)


def _version_of(node: str) -> str:
    try:
        printed = subprocess.run([node, "--version"], capture_output=True, stdin=subprocess.DEVNULL, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
    version = re.match(rb"v\d+\.\d+\.\d+", printed)
    return version[0].decode() if version else ""


def _version_numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]
