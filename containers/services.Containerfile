# The splicewire command, for the pipeline's tasks and for the servers. Build it from the project's root.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates procps python3-venv \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && python3 -m venv /usr/local/lib/splicewire

# The libraries come first, so that a change to our code does not fetch them again.
# Behind a proxy or a mirror, add --secret id=ca,src=BUNDLE or --secret id=pip,src=PIP.CONF.
ARG PIP="/usr/local/lib/splicewire/bin/pip install --quiet --no-cache-dir --constraint constraints.txt"
WORKDIR /usr/src/splicewire
COPY constraints.txt pyproject.toml ./
RUN --mount=type=secret,id=ca --mount=type=secret,id=pip \
    if [ -s /run/secrets/ca ]; then export PIP_CERT=/run/secrets/ca; fi \
    && python3 -c 'import tomllib; p = tomllib.load(open("pyproject.toml", "rb")); \
print(*p["build-system"]["requires"], *p["project"]["dependencies"], \
*p["project"]["optional-dependencies"]["accessibility"], sep="\n")' > requirements.txt \
    && PIP_CONFIG_FILE=/run/secrets/pip $PIP --requirement requirements.txt

COPY LICENSE README.md containers/warm.py ./
COPY services services
COPY containers/splicewire /usr/local/bin/splicewire
ENV NUMBA_CACHE_DIR=/var/cache/splicewire
RUN $PIP --no-index --no-deps --no-build-isolation . \
    && /usr/local/lib/splicewire/bin/python warm.py \
    && chmod -R a+rwX "$NUMBA_CACHE_DIR"

WORKDIR /tmp
USER 10001:10001
CMD ["splicewire", "--help"]
