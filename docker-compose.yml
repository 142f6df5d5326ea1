# The distributed mode on one host. docs/deploy.md says how to make .env, which holds the passwords.
name: fnd

x-logging: &logging
  driver: json-file
  options: {max-size: 20m, max-file: "5"}

x-service: &service
  restart: unless-stopped
  logging: *logging

x-topics: &topics
  FND_KAFKA_POSTS_TOPIC: ${FND_KAFKA_POSTS_TOPIC:-fnd.posts}
  FND_KAFKA_VERDICTS_TOPIC: ${FND_KAFKA_VERDICTS_TOPIC:-fnd.verdicts}

x-settings: &settings
  <<: *topics
  FND_DATABASE_URL: postgresql://fnd:${POSTGRES_PASSWORD:?set it in .env, see docs/deploy.md}@postgres/fnd
  FND_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env, see docs/deploy.md}@redis:6379/0
  FND_KAFKA_SERVERS: kafka:19092

x-fnd: &fnd
  image: fnd:cpu
  pull_policy: never # built here, by `migrate`
  env_file: [{path: .env, required: false}]
  environment: *settings
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: *logging

x-ready: &ready
  test:
    - CMD
    - python
    - -c
    - >-
      import http.client, os;
      server = http.client.HTTPConnection('127.0.0.1', int(os.environ['FND_HTTP_PORT']), timeout=4);
      server.request('GET', '/readyz');
      raise SystemExit(server.getresponse().status != 200)
  interval: 15s
  timeout: 5s
  start_period: 1m

x-process: &process
  <<: [*fnd, *service]
  healthcheck: *ready
  stop_grace_period: 1m # SIGTERM lets it finish the work in hand

x-with-kafka: &with-kafka
  migrate: {condition: service_completed_successfully}
  topics: {condition: service_completed_successfully}

x-with-redis: &with-redis
  migrate: {condition: service_completed_successfully}
  redis: {condition: service_healthy}

x-stages: &stages
  <<: *process
  depends_on: *with-redis
  volumes: ["models:/var/cache/fnd"]
  healthcheck:
    <<: *ready
    start_period: 10m # the first start downloads the encoder

services:
  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: fnd
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, see docs/deploy.md}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    stop_grace_period: 1m
    healthcheck:
      # Over TCP: while the image creates the database, a temporary server answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fnd]
      interval: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7.4
    # Nothing is saved: leases bring back what Redis loses, and post text stays off its disk.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env, see docs/deploy.md}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env, see docs/deploy.md}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -qx PONG]
      interval: 5s

  kafka:
    <<: *service
    image: &kafka-image apache/kafka:4.4.0
    ports: ["127.0.0.1:${KAFKA_HOST_PORT:-9092}:9092"]
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:19093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://127.0.0.1:19093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:${KAFKA_HOST_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    volumes: ["kafka:/var/lib/kafka/data"]
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 30s
      timeout: 20s
      start_period: 2m

  topics:
    image: *kafka-image
    depends_on:
      kafka: {condition: service_healthy}
    environment: *topics
    entrypoint: [bash, -euc]
    command:
      - |
        for topic in $${FND_KAFKA_POSTS_TOPIC//,/ } $$FND_KAFKA_VERDICTS_TOPIC; do
          /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092 \
            --create --if-not-exists --topic "$$topic" --partitions 6 --replication-factor 1
        done

  migrate:
    <<: *fnd
    build: {context: ., dockerfile: ops/Dockerfile}
    command: [fnd, db, upgrade]
    depends_on:
      postgres: {condition: service_healthy}

  ingest:
    <<: *process
    command: [fnd-worker, ingest]
    depends_on: *with-kafka

  dispatch:
    <<: *process
    command: [fnd-worker, dispatch]
    depends_on: *with-redis

  run:
    <<: *stages
    command: [fnd-worker, run, --stages, "${RUN_STAGES:-features,embed,classify,explain}"]

  relay:
    <<: *process
    command: [fnd-worker, relay]
    depends_on: *with-kafka

  web:
    <<: *stages
    command: [fnd, serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:${WEB_HOST_PORT:-8000}:8000"]
    depends_on:
      migrate: {condition: service_completed_successfully}

  run-gpu:
    <<: *stages
    profiles: [gpu]
    image: fnd:cuda
    build:
      context: .
      dockerfile: ops/Dockerfile
      args:
        TORCH_BACKEND: ${CUDA_BACKEND:-cu132}
    command: [fnd-worker, run, --stages, embed, --concurrency, "1"]
    environment:
      <<: *settings
      FND_DEVICE: cuda # not `auto`, which would fall back to the CPU without a word
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  # No worker depends on these two, since no verdict waits for an LLM.
  llm:
    <<: *service
    profiles: [llm]
    image: &llm-image ollama/ollama:0.12.9
    volumes: ["llm:/root/.ollama"]
    healthcheck:
      test: [CMD, ollama, list]
      interval: 15s
      start_period: 1m

  llm-pull:
    profiles: [llm]
    image: *llm-image
    depends_on:
      llm: {condition: service_healthy}
    environment:
      OLLAMA_HOST: http://llm:11434
    command: [pull, "${FND_LLM_MODEL:-qwen2.5:7b-instruct}"]

  prometheus:
    <<: *service
    profiles: [metrics]
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:${PROMETHEUS_HOST_PORT:-9090}:9090"]
    volumes: ["./ops/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

volumes:
  postgres:
  kafka:
  models:
  llm:
  prometheus:
