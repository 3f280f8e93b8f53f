# Each service in a container of its own, with TLS and a token. See docs/pipeline.md.
#
#   splicewire serve --make-credentials containers/secrets
#   SPLICEWIRE_USER=$(id -u):$(id -g) docker compose --file containers/compose.yaml up --detach
#
# They use the host's network, and listen on loopback unless SPLICEWIRE_HOST is 0.0.0.0.

x-service: &service
  image: ${SPLICEWIRE_IMAGE:-localhost/splicewire:0.1.0}
  user: ${SPLICEWIRE_USER:?set it to the user and group that own the secrets}
  network_mode: host
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 30s
  volumes:
    - ${SPLICEWIRE_SECRETS:-./secrets}:/secrets:ro
  environment:
    SPLICEWIRE_CERTIFICATE_FILE: /secrets/server.pem
    SPLICEWIRE_KEY_FILE: /secrets/server.key
    SPLICEWIRE_TOKEN_FILE: /secrets/token
    SPLICEWIRE_CA_FILE: /secrets/ca.pem

x-health: &health
  interval: 30s
  timeout: 20s
  start_period: 60s

services:
  quantification:
    <<: *service
    command: splicewire serve quantification --listen ${SPLICEWIRE_HOST:-127.0.0.1}:50051
    healthcheck:
      <<: *health
      test: splicewire serve --check 127.0.0.1:50051
  glasso:
    <<: *service
    command: splicewire serve glasso --listen ${SPLICEWIRE_HOST:-127.0.0.1}:50052
    healthcheck:
      <<: *health
      test: splicewire serve --check 127.0.0.1:50052
  graph_analysis:
    <<: *service
    command: splicewire serve graph_analysis --listen ${SPLICEWIRE_HOST:-127.0.0.1}:50053
    healthcheck:
      <<: *health
      test: splicewire serve --check 127.0.0.1:50053
  validation:
    <<: *service
    command: splicewire serve validation --listen ${SPLICEWIRE_HOST:-127.0.0.1}:50054
    healthcheck:
      <<: *health
      test: splicewire serve --check 127.0.0.1:50054
  targets:
    <<: *service
    command: splicewire serve targets --listen ${SPLICEWIRE_HOST:-127.0.0.1}:50055
    healthcheck:
      <<: *health
      test: splicewire serve --check 127.0.0.1:50055
  influence:
    <<: *service
    command: splicewire serve influence --listen ${SPLICEWIRE_HOST:-127.0.0.1}:50056
    healthcheck:
      <<: *health
      test: splicewire serve --check 127.0.0.1:50056
