"""Builds the server from the checkout around this folder, and puts it in the wheel or the source archive.

`AFTERSTATE_BUILD_SERVER=0` leaves the server out, and `=1` fails the build if the server can't be built. By default
that case gives a package with only the client, and a note with the reason, which `serve` shows.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

#: The files that a build needs, in addition to those that package.json lists.
SOURCES = ("package.json", "package-lock.json", ".npmrc", "LICENSE", "README.md", "tsconfig.json", "compile.js", "src")
NPM_FLAGS = ("--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
#: Source maps and type declarations are over half the dependencies' size, and a running server never reads them.
UNUSED_SUFFIXES = (".map", ".d.ts", ".d.mts", ".d.cts")


class ServerNotBuilt(Exception):
    """The message says why the server wasn't built."""


class ServerHook(BuildHookInterface):
    folder: tempfile.TemporaryDirectory[str] | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install runs the checkout's own build.
        if version == "editable":
            return
        server = Path(self.root, "server")
        # A source archive already contains the built server.
        if not server.is_dir():
            self.folder = tempfile.TemporaryDirectory()
            server = self.build_or_explain(Path(self.folder.name))
        build_data["force_include"][str(server)] = "afterstate/_server" if self.target_name == "wheel" else "server"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self.folder:
            self.folder.cleanup()

    def build_or_explain(self, folder: Path) -> Path:
        wanted = os.environ.get("AFTERSTATE_BUILD_SERVER")
        try:
            if wanted == "0":
                raise ServerNotBuilt("AFTERSTATE_BUILD_SERVER was 0")
            return build_server(Path(self.root, "../..").resolve(), folder / "built")
        except ServerNotBuilt as why:
            if wanted == "1":
                raise
            self.app.display_warning(f"This package gets the client alone, and no server: {why}")
            (folder / "note").mkdir()
            (folder / "note/absent.txt").write_text(str(why), encoding="utf-8")
            return folder / "note"


def build_server(checkout: Path, folder: Path) -> Path:
    """Builds in a copy, so that the checkout's own node_modules and dist are neither changed nor used."""
    npm = shutil.which("npm")
    if not npm:
        raise ServerNotBuilt("npm was not on the PATH")
    if not (checkout / "src/cli/main.ts").is_file():
        raise ServerNotBuilt("the folder clients/python was not in a checkout of afterstate")
    listed = json.loads((checkout / "package.json").read_text(encoding="utf-8"))["files"]
    folder.mkdir()
    for name in (*SOURCES, *(name for name in listed if name != "dist" and not name.startswith("!"))):
        if (checkout / name).is_dir():
            shutil.copytree(checkout / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(checkout / name, folder)
    run(folder, npm, "ci", "--include=dev", *NPM_FLAGS)
    run(folder, npm, "run", "build")
    # The optional packages are native code. Without them, one wheel works on every platform.
    run(folder, npm, "prune", "--omit=dev", "--omit=optional", *NPM_FLAGS)
    shutil.rmtree(folder / "src")
    for path in list((folder / "node_modules").rglob("*")):
        if path.is_symlink() or (path.is_file() and path.name.endswith(UNUSED_SUFFIXES)):
            path.unlink()
    return folder


def run(folder: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise ServerNotBuilt(f"`npm {' '.join(command[1:])}` failed:\n{(done.stdout + done.stderr)[-2000:].strip()}")
