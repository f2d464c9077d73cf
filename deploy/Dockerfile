# From the project's root: docker build -f deploy/Dockerfile -t retentio .
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --release --locked --package retentio-cli && cp target/release/retentio /retentio

FROM debian:bookworm-slim
# The certificates are for downloading models, and curl is for health checks.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --create-home retentio
COPY --from=build /retentio /usr/local/bin/retentio
USER 10001
ENV HOME=/data HF_HOME=/data/models RETENTIO_STORE=/data/memory.db RETENTIO_LOG_FORMAT=json
VOLUME /data
EXPOSE 7377
ENTRYPOINT ["retentio"]
# Beyond loopback the server needs a key, so first: docker run -v retentio:/data retentio keys create
CMD ["serve", "--listen", "0.0.0.0:7377"]
