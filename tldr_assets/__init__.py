"""A tailored daily report on news and papers, built as a Dagster asset graph."""

import os

# These libraries report usage unless told otherwise before they are imported.
os.environ.setdefault("DAGSTER_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
