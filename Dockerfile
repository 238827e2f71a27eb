# BASE is any image with Python 3.11 or later and its venv module.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/varstar \
 && /opt/varstar/bin/pip install --no-cache-dir --constraint constraints.txt '.[redis]'

FROM ${BASE}
RUN useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin varstar \
 && install --directory --mode 0700 --owner varstar --group varstar /data
COPY --from=build /opt/varstar /opt/varstar
# Results, compiled kernels and font lists all go to the volume, so the rest can be read-only.
ENV PATH=/opt/varstar/bin:/usr/local/bin:/usr/bin:/bin \
    PYTHONUNBUFFERED=1 \
    VARSTAR_HOME=/data \
    VARSTAR_HOST=0.0.0.0 \
    VARSTAR_PORT=8050 \
    XDG_CACHE_HOME=/data/.cache \
    XDG_CONFIG_HOME=/data/.cache
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8050
HEALTHCHECK --interval=30s --timeout=10s --start-period=120s CMD ["python3", "-c", \
    "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['VARSTAR_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["varstar-dash"]
CMD ["serve"]
