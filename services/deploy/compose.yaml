# Two replicas and the app for browsers, behind a proxy that serves TLS. README.md says how to use this.
name: plyground

x-container: &container
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 75s # longer than PLYGROUND_DRAIN_SECONDS
  logging: { driver: local } # which rotates its files

x-plyground: &plyground
  <<: *container
  build:
    context: ../..
    dockerfile: services/deploy/Dockerfile
  init: true # to reap any processes that a bot leaves behind

x-replica: &replica
  <<: *plyground
  secrets: [token]
  # Any flag of `plyground serve` can be set here.
  environment:
    # PLYGROUND_PLAYER: minimax ada=ada.py
    # PLYGROUND_PLUGINS: ultimate.py:morris.py
    PLYGROUND_TOKEN_FILE: /run/secrets/token
    PLYGROUND_INSECURE: "1" # TLS ends at the proxy; the token is still required
    # These three decide how long a call can take, which `timeout server` in haproxy.cfg must allow.
    PLYGROUND_WORKERS: "2"
    PLYGROUND_QUEUE: "32"
    PLYGROUND_MAX_SECONDS: "60"
    PLYGROUND_DRAIN_SECONDS: "65" # enough for the longest search to finish

services:
  # Each has a name of its own, so that one can be replaced while the other serves.
  replica-1: *replica
  replica-2: *replica

  app:
    <<: *plyground
    command:
      - web
      - --host=0.0.0.0
      - --port=8080 # where the image's health check looks
      - --allow-host=${SITE:-https://localhost:8443}/play
      - --no-open
      - --hide-key # as logs get copied and shared
      - --workers=2
      # - --player=ada=ada.py
    environment:
      # PLYGROUND_PLUGINS: ultimate.py:morris.py
      PLYGROUND_HOME: /data
    volumes: ["games:/data"]

  proxy:
    <<: *container
    image: haproxy:2.6
    ports: ["${PUBLISH:-8443}:8443"]
    secrets: [tls.pem]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    depends_on:
      replica-1: { condition: service_healthy }
      replica-2: { condition: service_healthy }

volumes:
  games: # the app's games and scores, and its key

secrets:
  token: { file: secrets/token }
  tls.pem: { file: secrets/tls.pem }
