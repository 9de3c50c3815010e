need_server haproxy
need_server redis-server
need_python
npx vitest run --project cluster --maxWorkers 2 test/cluster
