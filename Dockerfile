# The command with every server's client. The project's folder is mounted at /project.
FROM python:3.12-slim

RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/tldr UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
ARG EXTRAS="--extra s3 --extra postgres --extra neo4j --extra mysql --extra opensearch"

WORKDIR /source
COPY pyproject.toml uv.lock README.md LICENSE ./
RUN uv sync --frozen --no-dev --no-install-project $EXTRAS
COPY tldr_assets tldr_assets
RUN uv sync --frozen --no-dev --no-editable $EXTRAS

# Downloaded models and compiled code go beside the project, so that any user id can write them.
ENV PATH=/opt/tldr/bin:$PATH TLDR_ASSETS_HOME=/project HOME=/project/data/home DAGSTER_DISABLE_TELEMETRY=1
RUN useradd --uid 1000 --no-create-home tldr && install -d -o tldr /project
USER tldr
WORKDIR /project
CMD ["tldr-assets", "run"]
