"""Editions posted to a Slack-compatible incoming webhook."""

from collections.abc import Iterator
from contextlib import contextmanager

from tldr_assets.briefing.report.edition import Edition
from tldr_assets.delivery.chat import render_chat
from tldr_assets.project.channels.channel import Channel, DeliveryError, Send
from tldr_assets.project.folder import Project
from tldr_assets.settings.feeds import FetchSettings
from tldr_assets.settings.readers import Reader
from tldr_assets.sources.fetch import FetchError, with_fetcher


@contextmanager
def _open(project: Project) -> Iterator[Send]:
    settings = project.settings.delivery
    urls = {name.casefold(): url for name, url in settings.webhooks.items()}
    unreachable: dict[str, str] = {}  # not waited for twice

    def send(reader: Reader, edition: Edition) -> None:
        name = (reader.webhook or "").casefold()
        if name not in urls:
            raise DeliveryError(f"`webhooks` under `delivery` has no URL named {name}")
        if name in unreachable:
            raise DeliveryError(unreachable[name])
        payload = {"text": render_chat(edition.report), "unfurl_links": False, "unfurl_media": False}
        try:
            url = urls[name].get_secret_value().strip()
            with_fetcher(FetchSettings(seconds=settings.seconds), lambda fetcher: fetcher.post(url, payload))
        except FetchError as error:
            fault = f"The webhook {name} {error}"
            if not error.status:
                unreachable[name] = fault
            raise DeliveryError(fault) from None

    yield send


webhook = Channel("webhook", lambda settings, reader: bool(reader.webhook), _open)
