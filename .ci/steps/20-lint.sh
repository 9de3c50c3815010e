npm run lint
need_python
ruff check .
ruff format --check .
