need_python
pytest -q test/interop
npx vitest run --project python
