# The daemon, with the libraries of packaging/requirements.lock.
#
#   podman build -t edge-emotion .          (or: docker build -f Containerfile -t edge-emotion .)
#   podman run -d --name edge-emotion --network none --device /dev/video0 --device /dev/snd \
#     -v edge-emotion-socket:/run/edge-emotion -v edge-emotion-state:/var/lib/edge-emotion edge-emotion
#
# Arguments after the image's name are the daemon's flags, such as --demo --loop. docs/deploying.md has the rest.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
ARG EXTRAS=mqtt,prometheus
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3-venv
RUN python3 -m venv /tools && /tools/bin/pip install uv
COPY . /source
RUN PATH=/tools/bin:$PATH /source/packaging/make-environment /opt/edge-emotion --extras "$EXTRAS" \
      --python "$(python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')" \
    && python3 /source/packaging/licences.py /opt/edge-emotion/lib/*/site-packages >/opt/edge-emotion/THIRD-PARTY.md \
    && python3 -m compileall -qq -j 0 -x '/(tests|sympy|mpmath|pygments/lexers)/' /opt/edge-emotion/lib

FROM ${BASE}
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libportaudio2 libstdc++6 python3 tzdata \
    && rm -rf /var/lib/apt/lists/*
# The number is fixed, so that the host can give its own users the group that may read the socket and the log.
RUN groupadd --gid 10700 edge-emotion \
    && useradd --uid 10700 --gid edge-emotion --groups audio,video --home-dir /var/lib/edge-emotion edge-emotion \
    && install -d -m 750 -o edge-emotion -g edge-emotion /run/edge-emotion /var/lib/edge-emotion /var/log/edge-emotion
COPY --from=build /opt/edge-emotion /opt/edge-emotion
COPY systemd/settings.toml /etc/edge-emotion/settings.toml

ENV PATH=/opt/edge-emotion/bin:$PATH STATE_DIRECTORY=/var/lib/edge-emotion/daemon
USER edge-emotion
ENTRYPOINT ["edge-emotion", "daemon", "--config", "/etc/edge-emotion/settings.toml", \
  "--socket", "/run/edge-emotion/events.sock", "--socket-group", "edge-emotion"]
