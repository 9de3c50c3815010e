import re
import subprocess
import sys

import pytest
from conftest import ROOT


def examples(*pages):
    text = "".join((ROOT / "docs" / page).read_text() for page in pages)
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


def test_the_guide_shows_the_example_scripts_and_the_first_one_passes():
    scripts = [ROOT / "examples/trainers" / name for name in ("first_episode.py", "train.py")]
    assert [script.read_text() for script in scripts] == examples("trainers.md")
    assert subprocess.run([sys.executable, scripts[0]], capture_output=True).stdout.endswith(b"Reward: 1.0\n")


@pytest.mark.parametrize(
    "example",
    examples("python.md", "trainers/trl.md", "agent-urls.md"),
    ids=lambda example: re.search("afterstate import (\\w+)", example)[1],
)
def test_an_example_runs(url, example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(example.replace("http://127.0.0.1:8000", url), {})
