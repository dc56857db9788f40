# From the top of the clone: docker build --file deploy/Dockerfile --tag digestbot .

FROM python:3.11-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/digestbot && /opt/digestbot/bin/pip install --no-cache-dir '/source[postgresql]'

FROM python:3.11-slim-bookworm
RUN groupadd --gid 10001 digestbot \
    && useradd --uid 10001 --gid digestbot --home-dir /var/lib/digestbot --no-create-home digestbot \
    && install -d -m 700 -o digestbot -g digestbot /var/lib/digestbot
COPY --from=build /opt/digestbot /opt/digestbot
ENV PATH=/opt/digestbot/bin:$PATH DIGESTBOT_CONFIG=/etc/digestbot/digestbot.toml
USER 10001:10001
WORKDIR /var/lib/digestbot

# The config must say data_dir = "/var/lib/digestbot".
VOLUME /var/lib/digestbot

# The config must say metrics = "127.0.0.1:9325" under [listen].
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "from http.client import HTTPConnection as C; c = C('127.0.0.1', 9325); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]

ENTRYPOINT ["digestbot"]
CMD ["serve"]
