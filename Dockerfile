# docs/deploying.md says how to use this image.
FROM python:3.11-slim-bookworm

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1

# PyPI's own torch brings gigabytes of GPU libraries.
COPY requirements.lock /tmp/
RUN pip install --constraint /tmp/requirements.lock --no-deps --index-url https://download.pytorch.org/whl/cpu torch

RUN --mount=type=bind,target=/source \
    pip install --constraint /tmp/requirements.lock /source

RUN useradd --create-home --uid 1000 whetstone \
    && install -d -o whetstone -g whetstone /data /models /backups /opt/programs
USER whetstone
WORKDIR /backups
ENV WHETSTONE_HOME=/data WHETSTONE_MODELS=/models HF_HOME=/models/huggingface WHETSTONE_PROGRAMS=/opt/programs \
    WHETSTONE_HOST=0.0.0.0 WHETSTONE_LOG_FORMAT=json

# The embedded services, and the pg_dump and psql that backups use.
RUN python -c "import pathlib, whetstone.runtime.services.programs as p; p.install(pathlib.Path('/opt/programs'))"

VOLUME /data /models
EXPOSE 8000
ENTRYPOINT ["whetstone"]
CMD ["up"]
