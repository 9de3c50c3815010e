need_python
uv pip install -q --python "$(command -v python)" --editable ./clients/python
cd clients/python
mypy
pytest -q
