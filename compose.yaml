# docs/deploying.md says how to use this file. Settings go in a file `.env` beside it.
name: whetstone

x-whetstone: &whetstone
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    WHETSTONE_DATABASE_URL: postgresql://whetstone:${POSTGRES_PASSWORD:?set it in .env}@database/whetstone
    WHETSTONE_BROKER_URL: redis://:${VALKEY_PASSWORD:?set it in .env}@broker:6379/0
    WHETSTONE_SECRET_KEY: ${WHETSTONE_SECRET_KEY:?set it in .env}
  volumes:
    - home:/data
    - models:/models
    - backups:/backups
  depends_on:
    database:
      condition: service_healthy
    broker:
      condition: service_healthy

services:
  web:
    <<: *whetstone
    command: [web, --port, "8000"]
    ports:
      - 127.0.0.1:${WHETSTONE_PORT:-8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 10m # the first start downloads the models

  worker:
    <<: *whetstone
    command: [worker]
    stop_signal: SIGQUIT # unfinished jobs resume later

  scheduler:
    <<: *whetstone
    command: [scheduler]

  generator:
    <<: *whetstone
    command: [generator]

  database:
    image: pgvector/pgvector:0.8.7-pg18
    restart: unless-stopped
    # Failed statements hold the text of documents and questions, so they stay out of the log.
    command: [postgres, -c, max_locks_per_transaction=512, -c, jit=off, -c, log_min_error_statement=panic]
    shm_size: 2gb # for building a vector graph in parallel
    environment:
      POSTGRES_USER: whetstone
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, whetstone]
      interval: 5s
      start_period: 1m

  broker:
    image: valkey/valkey:8
    restart: unless-stopped
    # It needs no volume: jobs are recorded in the database.
    command: [valkey-server, --requirepass, "${VALKEY_PASSWORD:?set it in .env}", --maxmemory-policy, noeviction, --save, ""]
    healthcheck:
      test: [CMD, valkey-cli, --no-auth-warning, --pass, "${VALKEY_PASSWORD}", ping]
      interval: 5s

volumes:
  backups:
  database:
  home:
  models:
