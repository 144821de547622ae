"""Reference knowledge as Cypher: the statements that create nodes and join them. Nothing is executed."""

import re
from collections.abc import Iterator
from typing import Any

from tldr_assets.errors import InputError
from tldr_assets.sources.records import InputFile, Record, Refusal, checked, open_text

_MAX_CHARS = 100_000_000
_STRING = r"""(?<!\\)(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_PROPERTIES = rf"(?:\{{(?P<properties>(?:{_STRING}|[^}}\"'])*+)\}})?"
_PATTERN = rf"\s*+(?P<variable>\w*+)\s*+(?::\s*+`?(?P<label>\w+)`?\s*+)?{_PROPERTIES}\s*+"
_NODE = re.compile(rf"\({_PATTERN}\)")
_EDGE = re.compile(rf"(?P<back><?)-\s*\[{_PATTERN}\]\s*->?")
_CLAUSE = re.compile(r"(CREATE|MERGE|MATCH)\b", re.IGNORECASE)
_CONDITION = re.compile(rf"(?:WHERE|AND)\s+(\w+)\.(\w+)\s*=\s*({_STRING})", re.IGNORECASE)
_IDLE = re.compile(r"[\s,]+|(?:WITH|RETURN)\s+(?:\*|\w+(?:\s*,\s*\w+)*)", re.IGNORECASE)
_PROPERTY = re.compile(rf"\b(\w++)`?\s*:\s*({_STRING}|[\w.-]+)")
_BREAK = re.compile(rf"{_STRING}|(//.*)|(;|\Z)")
_ESCAPES = {"n": "\n", "t": "\t"}

Node = dict[str, str]


def read_cypher(file: InputFile) -> Iterator[Record | Refusal]:
    """ReferenceNode and ReferenceEdge records. An edge's `from` and `to` are the properties that find its ends."""
    with open_text(file) as stream:
        if len(text := stream.read(_MAX_CHARS + 1)) > _MAX_CHARS:
            raise InputError("is over the limit of 100 MB for Cypher; split it")
    for line, statement in _statements(text):
        try:
            yield from [checked(file.origin, f"line {line}", fields, statement) for fields in _created(statement)]
        except InputError as error:
            yield Refusal(file.origin, f"line {line}", str(error), statement)


def _statements(text: str) -> Iterator[tuple[int, str]]:
    text = _BREAK.sub(lambda found: "" if found[1] else found[0], text)
    ends = [found.start() for found in _BREAK.finditer(text) if found[2] is not None]
    if len(ends) == 1:  # no semicolons, so a line is a statement
        ends = [found.start() for found in re.finditer(r"\n|\Z", text)]
    start, line = 0, 1
    for end in ends:
        if statement := text[start:end].lstrip():
            yield line + text.count("\n", start, end - len(statement)), statement
        start, line = end + 1, line + text.count("\n", start, end + 1)


def _created(statement: str) -> list[dict[str, Any]]:
    bound: dict[str, Node] = {}
    created: list[dict[str, Any]] = []
    at, creating, last, edge = 0, False, None, None
    while at < len(statement):
        if found := _CLAUSE.match(statement, at):
            creating, last = found[1].upper() != "MATCH", None
        elif found := _NODE.match(statement, at):
            if (node := bound.get(found["variable"])) is None or found["properties"]:
                node = _properties(found, "ReferenceNode")
                if found["variable"]:
                    bound[found["variable"]] = node
                if creating:
                    created.append(node | {"class": "ReferenceNode"})
            if edge and last is not None and creating:
                start, end = (node, last) if edge["back"] else (last, node)
                given = {"type": edge["label"] or ""} if edge["label"] != "REFERENCE_EDGE" else {}
                created.append(given | _properties(edge) | {"class": "ReferenceEdge", "from": start, "to": end})
            last, edge = node, None
        elif found := _EDGE.match(statement, at):
            edge = found
        elif (found := _CONDITION.match(statement, at)) and found[1] in bound:
            bound[found[1]][found[2].lower()] = _unquoted(found[3])
        elif not (found := _IDLE.match(statement, at)):
            raise InputError(f"has {statement[at : at + 30]!r}, which doesn't create or match reference knowledge")
        at = found.end()
    return created


def _properties(pattern: re.Match[str], label: str | None = None) -> Node:
    if label and (pattern["label"] or label).casefold() != label.casefold():
        raise InputError(f"has a {pattern['label']} node; only {label}s are read from Cypher")
    return {name.lower(): _unquoted(value) for name, value in _PROPERTY.findall(pattern["properties"] or "")}


def _unquoted(value: str) -> str:
    def unescape(found: re.Match[str]) -> str:
        return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _ESCAPES.get(found[1], found[1])

    text = re.sub(r"\\(u[0-9a-fA-F]{4}|.)", unescape, value[1:-1]) if value[0] in "\"'" else value
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an emoji is escaped as two halves
