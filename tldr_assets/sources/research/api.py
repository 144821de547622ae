"""Asking a JSON API, with patience for a burst limit or a passing fault."""

import time
from collections.abc import Mapping
from urllib.parse import urlencode

from tldr_assets.settings.feeds import FetchSettings
from tldr_assets.sources.fetch import FetchError, Response, with_fetcher

PAUSES = (1, 2, 4)  # seconds


def ask(settings: FetchSettings, url: str, parameters: Mapping[str, object]) -> Response:
    """A server that says when to come back is believed; one that is only busy is tried a few more times."""
    address = f"{url}?{urlencode({name: value for name, value in parameters.items() if value}, safe=':,|*')}"
    pauses = list(PAUSES)
    while True:
        try:
            return with_fetcher(settings, lambda fetcher: fetcher.get(address, trusted=True))
        except FetchError as error:
            if not pauses or error.retry_after is not None or error.status not in (429, 500, 502, 503, 504):
                raise
        time.sleep(pauses.pop(0))
