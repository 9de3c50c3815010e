# cp docker/.env.example docker/.env, fill in its secrets, then: docker compose -f docker/compose.yaml up --build

x-locked: &locked
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-afterstate: &afterstate
  <<: *locked
  image: afterstate
  pull_policy: never
  init: true

x-job: &job
  <<: *afterstate
  healthcheck: { disable: true }

# A name without a value is passed on only when it is set.
x-actors: &actors
  AFTERSTATE_USER_MODEL:
  AFTERSTATE_USER_BASE_URL:
  AFTERSTATE_JUDGE_MODEL:
  AFTERSTATE_JUDGE_BASE_URL:
  # Only local/ models read this, so another provider's model never ends up at the `model` service.
  LOCAL_BASE_URL: ${LOCAL_BASE_URL:-http://model:8080/v1}

x-endpoints: &endpoints
  OPENAI_BASE_URL:
  ANTHROPIC_BASE_URL:
  AZURE_OPENAI_ENDPOINT:
  OLLAMA_HOST:
  AWS_REGION:
  CLOUD_ML_REGION:
  ANTHROPIC_VERTEX_PROJECT_ID:

x-proxy: &proxy
  HTTPS_PROXY:
  HTTP_PROXY:
  NO_PROXY: model,typesense,${NO_PROXY:-}

x-keys: &keys
  <<: [*endpoints, *proxy]
  OPENAI_API_KEY:
  ANTHROPIC_API_KEY:
  AZURE_OPENAI_API_KEY:
  AWS_BEARER_TOKEN_BEDROCK:
  VERTEX_ACCESS_TOKEN:
  GEMINI_API_KEY:
  GOOGLE_API_KEY:
  OLLAMA_API_KEY:
  OPENROUTER_API_KEY:
  LOCAL_API_KEY:

x-agent: &agent
  AFTERSTATE_BASE_URL: ${AGENT_BASE_URL:-}

x-serve: &serve
  <<: *actors
  AFTERSTATE_TOKEN: ${AFTERSTATE_TOKEN:?Set it in docker/.env}
  AFTERSTATE_ADMIN_TOKEN:
  AFTERSTATE_MAX_SESSIONS:
  AFTERSTATE_LIMIT:
  AFTERSTATE_ALLOWED_HOSTS:
  AFTERSTATE_ALLOWED_ORIGINS:
  AFTERSTATE_LOG_LEVEL:
  AFTERSTATE_DRAIN_SECONDS: ${AFTERSTATE_DRAIN_SECONDS:-300}

x-server: &server
  <<: *afterstate
  restart: unless-stopped
  stop_grace_period: ${STOP_GRACE:-330s}

x-replica: &replica
  <<: *server
  profiles: [scaled]
  networks: [replicas, models, outside]

x-replica-environment: &replica-environment
  <<: [*serve, *keys]
  AFTERSTATE_SCENARIOS:
  AFTERSTATE_LOAD_PORT: 8002
  AFTERSTATE_PEERS: http://replica-0:8000,http://replica-1:8000,http://replica-2:8000
  AFTERSTATE_AGENT_URL: ${SCALED_AGENT_URL:-http://proxy:8001}

services:
  # The default: none of these holds a real credential, and only the gateway is on a network with a way out.
  env:
    <<: *server
    # The one build, which every other afterstate service uses.
    build: { context: .. }
    command: [serve, travel]
    environment:
      <<: *serve
      TOOLS_URL: http://tools:8000/mcp
      AFTERSTATE_AGENT_PORT: 8001
      AFTERSTATE_AGENT_URL: http://env:8001
    volumes:
      - ./travel.yaml:/app/scenarios/travel/scenario.yaml:ro
    networks: [harness, agents, tools, models]
    depends_on:
      tools: { condition: service_healthy }

  # Whoever reaches this can read and replace its worlds, so only env shares its network.
  tools:
    <<: *afterstate
    command: [tools, travel, --trusted, --host=0.0.0.0, --port=8000, --allow-anonymous, --max-sessions=16384]
    restart: unless-stopped
    networks: [tools]

  gateway:
    <<: *locked
    image: haproxy:2.6
    restart: unless-stopped
    volumes:
      - ./gateway.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    networks: [harness, published]
    depends_on:
      env: { condition: service_healthy }

  # Yours. Never the afterstate image, whose scenarios hold the answers.
  agent:
    <<: *locked
    profiles: [agent]
    image: ${AGENT_IMAGE:-node:22-bookworm-slim}
    networks: [agents]

  model:
    profiles: [eval, model]
    image: ghcr.io/ggml-org/llama.cpp:server
    command: [
        --model,
        "/models/${MODEL_FILE:-model.gguf}",
        --jinja,
        --host,
        0.0.0.0,
        --port,
        "8080",
        --ctx-size,
        "${MODEL_CONTEXT:-65536}",
        # Each slot gets its own share of the context. Left out, the slots share it all and fill it for each other.
        --parallel,
        "${EVAL_CONCURRENCY:-4}",
      ]
    volumes:
      - ${MODEL_DIR:-./models}:/models:ro
    networks: [models]

  eval:
    <<: *job
    profiles: [eval]
    entrypoint:
      [
        node,
        /app/dist/cli/main.js,
        eval,
        "${EVAL_SCENARIO:-travel}",
        "--model=${AGENT_MODEL:-local/model}",
        "--concurrency=${EVAL_CONCURRENCY:-4}",
      ]
    command: [--skip-judged]
    user: ${RUN_AS:-1000:1000}
    working_dir: /tmp
    environment:
      <<: [*agent, *actors, *keys]
    volumes:
      - ${RUNS_DIR:-../runs}:/tmp/runs
    networks: [models, outside]
    depends_on:
      model: { condition: service_healthy }

  # Your agent as a service with a chat endpoint. It holds its own model's key.
  agent-service:
    <<: *locked
    profiles: [service]
    build: { context: "${SERVICE_CONTEXT:-../examples/agents}" }
    environment:
      <<: *proxy
      NO_PROXY: service-eval,${NO_PROXY:-}
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8080))"]
      interval: 2s
      retries: 30
    networks: [service, outside]

  # It sends each turn to the service, which calls the episode's tools back on port 8001.
  service-eval:
    <<: *job
    profiles: [service]
    entrypoint:
      [
        node,
        /app/dist/cli/main.js,
        eval,
        "${EVAL_SCENARIO:-travel}",
        "--agent-endpoint=http://agent-service:8080/v1",
        "--agent-model=${SERVICE_MODEL:-openai/gpt-5-mini}",
        --agent-host=0.0.0.0,
        --agent-port=8001,
        "--agent-url=http://service-eval:8001",
      ]
    command: [--skip-judged]
    user: ${RUN_AS:-1000:1000}
    working_dir: /tmp
    environment: *actors
    volumes:
      - ${RUNS_DIR:-../runs}:/tmp/runs
    networks: [service, models]
    depends_on:
      agent-service: { condition: service_healthy }

  typesense:
    profiles: [thinkingbox]
    image: typesense/typesense:30.1
    command: [--data-dir, /data]
    environment:
      <<: *proxy
      TYPESENSE_API_KEY: ${TYPESENSE_API_KEY:-afterstate}
    tmpfs: [/data]
    # It downloads the benchmark's embedding model when the first collection is made, and keeps it here.
    volumes:
      - typesense-models:/data/models
    networks: [search, downloads]

  thinkingbox:
    <<: *server
    profiles: [thinkingbox]
    command: [serve, thinkingbox]
    environment:
      <<: [*serve, *keys]
      THINKINGBOX_DATA: ${THINKINGBOX_DATA:-/opt/thinkingbox/thinkingbox-data}
      THINKINGBOX_PYTHON: ${THINKINGBOX_PYTHON:-/opt/thinkingbox/.venv/bin/python}
      AFTERSTATE_TYPESENSE_URL: http://typesense:8108
      TYPESENSE_API_KEY: ${TYPESENSE_API_KEY:-afterstate}
    # At the same path as on the host, because a virtual environment holds absolute paths.
    volumes:
      - ${THINKINGBOX_HOME:-/opt/thinkingbox}:${THINKINGBOX_HOME:-/opt/thinkingbox}:ro
    ports: ["${PUBLISH_THINKINGBOX:-127.0.0.1:8010}:8000"]
    networks: [search, models, outside]
    depends_on: [typesense]

  proxy:
    <<: *locked
    profiles: [scaled]
    image: haproxy:2.6
    restart: unless-stopped
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    ports: ["${PUBLISH_SCALED:-127.0.0.1:8020}:8000"]
    networks: [replicas, agents, published]

  replica-0:
    <<: *replica
    environment: { <<: *replica-environment, AFTERSTATE_REPLICA: replica-0 }

  replica-1:
    <<: *replica
    environment: { <<: *replica-environment, AFTERSTATE_REPLICA: replica-1 }

  replica-2:
    <<: *replica
    environment: { <<: *replica-environment, AFTERSTATE_REPLICA: replica-2 }

  # It keeps nothing on disk: the run folder is the only record.
  redis:
    <<: *locked
    profiles: [scaled]
    image: redis:7
    user: redis
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    restart: unless-stopped
    networks: [queue]

  worker:
    <<: *job
    profiles: [scaled]
    command:
      [
        worker,
        "${EVAL_SCENARIO:-travel}",
        "--model=${AGENT_MODEL:-local/model}",
        "--concurrency=${WORKER_CONCURRENCY:-8}",
      ]
    restart: unless-stopped
    stop_grace_period: ${STOP_GRACE:-330s}
    deploy:
      replicas: ${WORKERS:-3}
    environment:
      <<: [*agent, *actors, *keys]
      AFTERSTATE_QUEUE: redis://redis:6379
    networks: [queue, models, outside]
    depends_on: [redis]

  # It names the models, and has neither their keys nor a way to them.
  coordinator:
    <<: *job
    profiles: [coordinator]
    entrypoint: [node, /app/dist/cli/main.js, eval, "${EVAL_SCENARIO:-travel}", "--model=${AGENT_MODEL:-local/model}"]
    command: [--skip-judged]
    user: ${RUN_AS:-1000:1000}
    working_dir: /tmp
    environment:
      <<: [*agent, *actors, *endpoints]
      AFTERSTATE_QUEUE: redis://redis:6379
    volumes:
      - ${RUNS_DIR:-../runs}:/tmp/runs
    networks: [queue]

  # For a `postgres` store of a scenario that runs on the host. It holds nothing but copies, so it keeps nothing on disk.
  postgres:
    <<: *locked
    profiles: [postgres]
    image: postgres:15-bookworm
    user: postgres
    command: [postgres, -c, fsync=off, -c, full_page_writes=off, -c, max_connections=300]
    environment:
      # The image refuses to start without one.
      POSTGRES_PASSWORD:
      PGDATA: /var/lib/postgresql/data/copies
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777", "/var/lib/postgresql/data:mode=1777"]
    ports: ["${PUBLISH_POSTGRES:-127.0.0.1:5433}:5432"]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 2s
      retries: 30

networks:
  database: {}
  harness: { internal: true }
  agents: { internal: true }
  tools: { internal: true }
  models: { internal: true }
  search: { internal: true }
  replicas: { internal: true }
  queue: { internal: true }
  service: { internal: true }
  published: {}
  outside: {}
  downloads: {}

volumes:
  typesense-models: {}
