# `docker-compose config` needs no engine. HAProxy and Redis come from the cluster step.
need_debian docker-compose docker-compose
npx vitest run --project cluster test/docker
