"""A reader's editions as an Atom feed."""

import re
from collections.abc import Sequence
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from tldr_assets.briefing.report.edition import Edition
from tldr_assets.delivery.mail import render_body
from tldr_assets.delivery.message import ever_shorter, subject

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NEVER = "1970-01-01T00:00:00Z"


def render_atom(reader: str, feed_uid: str, editions: Sequence[Edition]) -> bytes:
    """An entry for each edition; they come latest first."""
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", _urn(f"{reader}/{feed_uid}"))
    _add(feed, "title", f"Daily report for {reader}")
    _add(feed, "updated", editions[0].made_at.isoformat() if editions else _NEVER)
    _add(SubElement(feed, "author"), "name", "tldr-assets")
    for edition in editions:
        entry = SubElement(feed, "entry")
        _add(entry, "id", _urn(edition.uid))
        _add(entry, "title", subject(edition.report))
        _add(entry, "updated", edition.made_at.isoformat())
        _add(entry, "content", render_body(next(ever_shorter(edition.report))), type="html")
    document: bytes = tostring(feed, encoding="utf-8", xml_declaration=True)
    return document


def _add(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(parent, tag, attributes).text = _NOT_IN_XML.sub(" ", text)


def _urn(name: str) -> str:
    return uuid5(NAMESPACE_URL, f"tldr-assets:{name}").urn
