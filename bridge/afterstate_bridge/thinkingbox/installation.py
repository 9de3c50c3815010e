"""Describes the installation. It imports the framework, so that a broken one is found before any episode."""

import platform
import sys
from importlib import import_module, metadata, util
from pathlib import Path

from ..channel import Json


def _folder_of(package: str) -> str | None:
    spec = util.find_spec(package)
    folders = spec.submodule_search_locations if spec else None
    # A module that is not a package has no folder, so its file is used.
    return next(iter(folders)) if folders else spec.origin if spec else None


def _server_entry(config: Json) -> Json:
    """If the command runs a module or script with this interpreter, adds its arguments as `python`."""
    program, *arguments = config.get("command") or [None]
    if program != sys.executable or not arguments:
        return config
    if arguments[0] == "-m" and len(arguments) > 1:
        package = arguments[1].split(".")[0]
        return {**config, "python": arguments, "package": {"name": package, "folder": _folder_of(package)}}
    return config if arguments[0].startswith("-") else {**config, "python": arguments}


def describe(servers_file: str | None) -> Json:
    folder = _folder_of("thinkingbox")
    if folder is None:
        raise ModuleNotFoundError("No module named 'thinkingbox'")
    for module in ("actors", "agent_texts"):
        import_module(f".{module}", __package__)
    from thinkingbox.tools.client.common import load_servers_config

    servers = load_servers_config(servers_file, internal_servers_root=Path(folder, "tools")).servers
    versions = {
        name: found.version for name in ("thinkingbox", "fastmcp") for found in metadata.distributions(name=name)
    }
    return {
        "python": platform.python_version(),
        "versions": versions,
        "folder": folder,
        "servers": {name: _server_entry(config.model_dump()) for name, config in servers.items()},
    }
