# docker compose -f deploy/container/compose.yaml up --detach
name: grapnel

services:
  server:
    image: grapnel
    build:
      context: ../..
      dockerfile: deploy/container/Dockerfile
    environment:
      GRAPNEL_NAME: Grapnel
      GRAPNEL_LEVEL: city
    ports:
      - "0.0.0.0:7777:7777/udp"
      - "0.0.0.0:7780:7780"
      - "0.0.0.0:7780:7780/udp"
      - "127.0.0.1:7790:7790"
    volumes:
      - data:/var/lib/grapnel
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local # which rotates its files

  prometheus:
    image: prom/prometheus:v2.53.4
    ports:
      - "127.0.0.1:9090:9090"
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - metrics:/prometheus
    restart: unless-stopped
    cap_drop: [ALL]

volumes:
  data:
  metrics:
