"""How a channel is declared."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from tldr_assets.briefing.report.edition import Edition
from tldr_assets.errors import TldrError
from tldr_assets.project.folder import Project
from tldr_assets.settings.project import Settings
from tldr_assets.settings.readers import Reader


class DeliveryError(TldrError):
    """An edition was not accepted. The message is stored and shown, so it holds no secret."""


class Send(Protocol):
    def __call__(self, reader: Reader, edition: Edition, /) -> None:
        """Returns once the edition is safely handed over. After a TldrError it is tried again, at the next delivery."""


@dataclass(frozen=True)
class Channel:
    """`name` is its key in the record of what was sent. `serves` says whether a reader gets editions this way.

    `open` is entered at most once in a delivery, when there is something to send, so readers can share a connection.
    If it raises a TldrError, all that delivery's editions on this channel wait for the next.
    """

    name: str
    serves: Callable[[Settings, Reader], bool]
    open: Callable[[Project], AbstractContextManager[Send]]
