need_python
uv pip install -q --python "$(command -v python)" --editable ./clients/python
cd clients/python
mypy
pytest -q
echo "Not run, since it needs torch: test_grpo.py. docs/tested.md gives the command."
