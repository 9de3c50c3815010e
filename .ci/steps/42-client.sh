need_python
uv pip install -q --python "$(command -v python)" --reinstall-package afterstate-env ./clients/python
cd clients/python
mypy
pytest -q
