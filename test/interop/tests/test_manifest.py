import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from openenv.cli._cli_utils import validate_env_structure
from openenv.cli.commands import build
from openenv.validation.parsers.openenv_yaml import OpenEnvYamlParser
from openenv.validation.runner import run_validation
from openenv.validation.types import Level, ProviderCapability

ROOT = Path(__file__).parents[3]
MANIFEST = OpenEnvYamlParser().parse(ROOT)


def test_the_manifest_and_its_plan_pass_every_check_that_needs_no_docker(url, tmp_path):
    # The validator refuses a folder with symbolic links, which node_modules has.
    for name in ("openenv.yaml", MANIFEST.execution.probe_path, MANIFEST.execution.dockerfile):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    running_server = SimpleNamespace(
        name="process",
        capabilities=frozenset({ProviderCapability.IMAGE_BUILD}),
        supported_network_modes={"no-network"},
        build=lambda *_: "sha256:" + "0" * 64,
        start=lambda _: SimpleNamespace(base_url=url, inspect=dict, stop=lambda: None),
    )
    report = run_validation(tmp_path, max_level=Level.RUNTIME, provider=running_server)
    ran = {result.check_id: result.status.value for result in report.results if result.status.value != "skip"}
    runtime = ["startup", "reward_well_formed", "observation_schema", "state_contract"]
    assert ran == dict.fromkeys(["static.manifest", *(f"runtime.{check}" for check in runtime)], "pass")


def test_what_the_manifest_declares_is_what_the_server_has(url):
    with httpx.Client(base_url=url, trust_env=False) as http:
        tools = http.post("/reset", json={}).json()["observation"]["tools"]
        counts = {
            split["name"]: http.post("/travel/num_tasks", json={"split": split["name"]}).json()["num_tasks"]
            for split in http.get("/travel/splits").json()
        }
    assert MANIFEST.capabilities.declared_tools == [tool["name"] for tool in tools]
    assert MANIFEST.capabilities.declared_task_count == counts
    assert MANIFEST.version == json.loads((ROOT / "package.json").read_text())["version"]


@pytest.fixture
def root_files(tmp_path: Path) -> Path:
    """The files at the repository's root, without its folders, which neither command below looks into."""
    for path in ROOT.iterdir():
        if path.is_file() and path.name != ".git":
            shutil.copy(path, tmp_path)
    return tmp_path


def test_openenv_build_finds_the_dockerfile(root_files: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    built: list[str] = []

    def docker(command: list[str], check: bool) -> SimpleNamespace:
        built.append(Path(command[command.index("-f") + 1]).read_text())
        return SimpleNamespace(returncode=0)

    monkeypatch.setattr(build, "_run_command", docker)
    build.build(str(root_files))
    assert built == [(ROOT / MANIFEST.execution.dockerfile).read_text()]


def test_openenv_push_lacks_just_the_python_package_that_the_docs_name(root_files: Path) -> None:
    for name in ("__init__.py", "client.py", "pyproject.toml"):
        with pytest.raises(FileNotFoundError, match=name):
            validate_env_structure(root_files)
        assert f"`{name}`" in (ROOT / "docs/deployment.md").read_text()
        (root_files / name).touch()
    validate_env_structure(root_files)
