# docs/deploying.md says how to use this image.
FROM python:3.11-slim-bookworm

ENV PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1

# Or gpu, for torch's CUDA build.
ARG TORCH=cpu
RUN --mount=type=bind,target=/source --mount=type=cache,target=/root/.cache/pip \
    pip install --constraint /source/requirements.lock --find-links https://download.pytorch.org/whl/cpu/torch/ \
    "/source[$TORCH]"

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
