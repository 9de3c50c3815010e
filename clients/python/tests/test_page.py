import re
import subprocess
import sys

import pytest
from conftest import ROOT


def blocks(language: str, *pages: str) -> list[str]:
    text = "".join((ROOT / "docs" / page).read_text() for page in pages)
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_guide_shows_the_scripts_that_its_commands_run() -> None:
    commands = [line.split() for block in blocks("sh", "trainers.md") for line in block.splitlines()]
    scripts = [(ROOT / words[1]).read_text() for words in commands if words[0] == "python"]
    first, _, training = blocks("python", "trainers.md")
    assert scripts == [first, training]


def test_the_guide_says_what_its_examples_print() -> None:
    # The last example is not run, because it needs torch and a model.
    examples = blocks("python", "trainers.md")[:-1]
    assert examples
    for example, printed in zip(examples, blocks("text", "trainers.md"), strict=True):
        assert subprocess.check_output([sys.executable, "-c", example], text=True).endswith(printed)


@pytest.mark.parametrize(
    "example",
    blocks("python", "python.md", "trainers/trl.md", "agent-urls.md"),
    ids=lambda example: re.search("afterstate import (\\w+)", example)[1],
)
def test_an_example_runs(url, example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(example.replace("http://127.0.0.1:8000", url), {})
