import importlib
import sys

import pytest

#: Each adapter, the package that it needs, and the extra that installs it.
ADAPTERS = [
    ("inspect_ai", "inspect_ai", "inspect"),
    ("nemo_gym", "nemo_gym", "nemo-gym"),
    ("skyrl", "skyrl_gym", "skyrl"),
    ("verifiers", "verifiers", "verifiers"),
    ("verl", "verl", "verl"),
]


@pytest.mark.parametrize(("adapter", "package", "extra"), ADAPTERS)
def test_an_adapter_without_its_trainer_names_the_extra_to_install(monkeypatch, adapter, package, extra):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ImportError, match=rf"pip install 'afterstate-env\[{extra}\]'"):
        importlib.import_module(f"afterstate.{adapter}")
