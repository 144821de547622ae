from datetime import date

import polars as pl

from tldr_assets.briefing.matching import embed_requests
from tldr_assets.pipeline.declare import all_days, each_day
from tldr_assets.pipeline.step import Step, Task
from tldr_assets.project.matching import match, scoring_task
from tldr_assets.tables.matching import MATCHES, REQUESTS


@all_days(REQUESTS, "onnx")
def requests(step: Step) -> pl.DataFrame:
    """From readers.yaml. An edit applies from the latest built day on; earlier days keep the requests they had."""
    for fault in step.project.roster.faults:
        step.context.log.error("%s", fault)
    written = step.build.request_versions.requests_on(day for day in step.days if day in step.build.landed)
    if written.is_empty():
        return REQUESTS.empty()
    known = step.build.read(REQUESTS, step.build.current_days(REQUESTS)[-1:])
    return embed_requests(written, step.project.encoder, known)


@each_day(MATCHES)
def matches(step: Step, day: date, **frames: pl.DataFrame) -> pl.DataFrame | Task:
    """Meaning, words, the knowledge graph and earlier ratings fused into a score, and the decision on relevance."""
    return (match if step.settings.matching.reranker else scoring_task)(step.build, day, frames)
