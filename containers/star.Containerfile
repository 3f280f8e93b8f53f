# STAR, and what Nextflow needs in a task's image.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

RUN apt-get update \
    && apt-get install --yes --no-install-recommends procps rna-star \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb

USER 10001:10001
