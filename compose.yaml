# `docker compose up --build` prints an address with its token. See docs/deployment.md.
services:
  varstar:
    build: .
    ports:
      - "${VARSTAR_PUBLISH:-127.0.0.1:8050}:8050"
    environment:
      - VARSTAR_TOKEN
      - VARSTAR_NO_TOKEN
      - VARSTAR_ALLOWED_HOSTS
      - VARSTAR_URL_PREFIX
      - VARSTAR_WORKERS
      - VARSTAR_CACHE_MB
      - VARSTAR_REDIS_URL
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped

  # VARSTAR_REDIS_URL=redis://redis docker compose --profile redis up
  redis:
    image: docker.io/library/redis:7.4-alpine
    command: [redis-server, --save, "", --maxmemory, 2gb, --maxmemory-policy, allkeys-lru]
    profiles:
      - redis
    restart: unless-stopped

volumes:
  data:
