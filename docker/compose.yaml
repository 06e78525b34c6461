# From the repository's root, with your platforms' tokens in .env:
#   docker compose -f docker/compose.yaml --env-file .env --profile single up -d
#   docker compose -f docker/compose.yaml --env-file .env --profile cluster up -d
name: pizzabot

x-pizzabot: &pizzabot
  build: { context: .., dockerfile: docker/Dockerfile }
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  volumes: [data:/data]

x-settings: &settings
  DISCORD_TOKEN: ${DISCORD_TOKEN:-}
  PIZZABOT_ADMIN_TOKEN: ${PIZZABOT_ADMIN_TOKEN:-}
  PIZZABOT_OPERATOR_IDS: ${PIZZABOT_OPERATOR_IDS:-}
  PIZZABOT_PUBLIC_URL: ${PIZZABOT_PUBLIC_URL:-}
  REDIS_URL: redis://redis:6379/0

# Only one process may use these tokens.
x-exclusive-tokens: &exclusive-tokens
  TELEGRAM_TOKEN: ${TELEGRAM_TOKEN:-}
  SLACK_BOT_TOKEN: ${SLACK_BOT_TOKEN:-}
  SLACK_APP_TOKEN: ${SLACK_APP_TOKEN:-}

x-gateway-settings: &gateway-settings
  <<: *settings
  DATABASE_URL: postgresql://pizzabot:${POSTGRES_PASSWORD:-}@postgres/pizzabot
  PIZZABOT_USE_WORKERS: "true"
  PIZZABOT_SHARD_COUNT: "2"

x-gateway: &gateway
  <<: *pizzabot
  profiles: [cluster]
  depends_on:
    redis: { condition: service_healthy }
    postgres: { condition: service_healthy }

services:
  bot:
    <<: *pizzabot
    profiles: [single]
    environment: { <<: [*settings, *exclusive-tokens] }
    ports: ["127.0.0.1:8765:8765"]
    depends_on:
      redis: { condition: service_healthy }

  # Not published, and never written to disk: a running job's texts pass through it.
  redis:
    image: redis:8-alpine
    command: [redis-server, --save, "", --appendonly, "no", --maxmemory, 512mb, --maxmemory-policy, volatile-lru]
    restart: unless-stopped
    tmpfs: [/data]
    healthcheck: { test: [CMD, redis-cli, ping], interval: 5s }

  postgres:
    image: postgres:18-alpine
    profiles: [cluster]
    restart: unless-stopped
    environment:
      POSTGRES_USER: pizzabot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck: { test: [CMD, pg_isready, --host, 127.0.0.1, --username, pizzabot], interval: 5s }

  gateway-0:
    <<: *gateway
    environment: { <<: [*gateway-settings, *exclusive-tokens], PIZZABOT_SHARDS: "0" }
    ports: ["127.0.0.1:8765:8765"]

  gateway-1:
    <<: *gateway
    environment: { <<: *gateway-settings, PIZZABOT_SHARDS: "1" }

  worker:
    <<: *pizzabot
    profiles: [cluster]
    command: [worker]
    deploy: { replicas: 2 }
    stop_grace_period: 5m  # it finishes the job in hand
    environment: { REDIS_URL: "redis://redis:6379/0" }
    depends_on:
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import os, redis; redis.from_url(os.environ['REDIS_URL']).ping()"]

volumes:
  data:
  postgres:
