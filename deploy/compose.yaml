# From the top of the clone: docker compose --file deploy/compose.yaml up --detach --build
# The user and the health check are the image's. docs/admin.md has the steps.

name: digestbot

services:
  digestbot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    # The mail server, Mailman and the proxy are on the host's loopback, and so are digestbot's own ports.
    network_mode: host
    env_file:
      - path: /etc/digestbot/environment
        required: false
    volumes:
      - /etc/digestbot:/etc/digestbot:ro
      - data:/var/lib/digestbot
      # For the Mailman plugin. The folder's owner must be user 10001.
      # - /var/spool/digestbot:/var/spool/digestbot
    init: true
    # A mail that the relay is just taking gets time to finish.
    stop_grace_period: 90s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  data:
