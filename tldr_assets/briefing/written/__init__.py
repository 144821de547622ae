"""Summaries written by a language model, and the check that they must pass."""

from tldr_assets.briefing.written.summaries import Writer, write_summaries
from tldr_assets.briefing.written.support import unsupported

__all__ = ["Writer", "unsupported", "write_summaries"]
