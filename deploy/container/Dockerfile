# From the top of the repository: docker build -f deploy/container/Dockerfile -t grapnel .
FROM debian:12-slim AS build
WORKDIR /src
# The tools are a layer of their own, which a change to the sources keeps.
COPY dev .
RUN ./dev package --tools-only
COPY . .
RUN ./dev package server

FROM debian:12-slim
COPY --from=build /src/build/grapnel_*.deb /tmp/
# Kubernetes can tell that a user is not root only by its number.
RUN groupadd --gid 10001 grapnel \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/grapnel --shell /usr/sbin/nologin grapnel \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /tmp/grapnel_*.deb curl \
    && rm -rf /tmp/grapnel_*.deb /var/lib/apt/lists/*
USER 10001:10001
ENV GRAPNEL_DATA_DIR=/var/lib/grapnel GRAPNEL_ADMIN_BIND=0.0.0.0
VOLUME /var/lib/grapnel
EXPOSE 7777/udp 7780/tcp 7780/udp
HEALTHCHECK --interval=10s --timeout=3s --start-period=30s \
    CMD curl --fail --silent --show-error --noproxy '*' "http://127.0.0.1:${GRAPNEL_ADMIN_PORT:-7790}/healthz"
ENTRYPOINT ["grapnel-server"]
