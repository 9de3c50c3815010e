import re

import pytest
from conftest import ROOT

TRAINING, *EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/trainers.md").read_text(), re.DOTALL)


def test_the_page_opens_with_the_training_script():
    assert (ROOT / "examples/trainers/train.py").read_text() == TRAINING


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: re.search("afterstate import (\\w+)", example)[1])
def test_an_example_runs(url, example):
    exec(example.replace("http://127.0.0.1:8000", url), {})
