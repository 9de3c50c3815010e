need_python
npx vitest run --project package --maxWorkers 2
