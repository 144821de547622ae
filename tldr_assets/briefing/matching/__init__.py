"""Which articles answer which requests, and why."""

from tldr_assets.briefing.matching.day import match_day
from tldr_assets.briefing.matching.requests import embed_requests

__all__ = ["embed_requests", "match_day"]
