# Build from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.14-slim AS build
COPY . /source
RUN python -m venv /opt/pizzabot \
    && /opt/pizzabot/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[ocr]"

FROM python:3.14-slim
COPY --from=build /opt/pizzabot /opt/pizzabot
RUN useradd --system --uid 10001 --create-home --home-dir /data pizzabot
USER pizzabot
WORKDIR /data
RUN mkdir /data/datasets
VOLUME /data
# Beyond loopback, the web server asks for the admin token.
ENV PATH=/opt/pizzabot/bin:$PATH PIZZABOT_DATA_DIR=/data PIZZABOT_HOST=0.0.0.0 PYTHONUNBUFFERED=1
EXPOSE 8765
HEALTHCHECK --start-period=2m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8765/readyz', timeout=5)"]
ENTRYPOINT ["pizzabot"]
