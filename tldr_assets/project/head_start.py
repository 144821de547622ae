"""Putting the idle cores to work while Dagster starts."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from tldr_assets.briefing.clean import clean_articles
from tldr_assets.briefing.embed import OnnxEncoder, texts_to_encode
from tldr_assets.errors import TldrError
from tldr_assets.project.build import Build
from tldr_assets.project.plan import Run, days_between
from tldr_assets.tables.features import EMBEDDINGS


@contextmanager
def head_start(build: Build, run: Run) -> Iterator[None]:
    """Begin encoding the run's new articles. The `embeddings` asset does as it always does, and finds them ready."""
    with ExitStack() as stack:
        # The asset meets any fault again, and then it is on record in Dagster.
        with suppress(TldrError):
            days = days_between(run.first, run.last)
            wanted = EMBEDDINGS.name in run.tables and build.settings.embeddings.method == "onnx"
            wanted &= not build.settings.cluster
            if wanted and build.items_on(days) and isinstance(encoder := build.project.encoder, OnnxEncoder):
                content = clean_articles(build.project.landing.read(days))
                known = build.project.read(EMBEDDINGS, days, ["digest"])
                stack.enter_context(encoder.started(texts_to_encode(content, encoder, known)[1].values()))
        yield
