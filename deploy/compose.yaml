# A node and a worker on PostgreSQL and Valkey. From this folder:
#
#     echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > .env
#     docker compose run --rm node keys create
#     docker compose up --detach --scale worker=2
name: retentio

x-retentio: &retentio
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    RETENTIO_STORE: postgres://postgres@postgres/retentio
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    RETENTIO_REDIS: redis://valkey
    RETENTIO_JOBS_BACKGROUND: "false" # Workers do it all.
  volumes:
    - models:/data
  depends_on:
    postgres:
      condition: service_healthy
    valkey:
      condition: service_started
  restart: unless-stopped
  stop_grace_period: 35s

services:
  node:
    <<: *retentio
    ports:
      - 127.0.0.1:7377:7377
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:7377/readyz"]
      start_period: 2m

  worker:
    <<: *retentio
    command: [worker]

  postgres:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_DB: retentio
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  valkey:
    image: valkey/valkey:9
    # Nothing goes to disk, where erased text would outlive its erasure.
    command: [valkey-server, --save, "", --appendonly, "no"]
    restart: unless-stopped

volumes:
  models:
  postgres:
