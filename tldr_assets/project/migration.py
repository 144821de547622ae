"""Taking in OpenTLDR's users, requests, reference knowledge, feedback and keys. What the project has already stands."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from pydantic import ValidationError

from tldr_assets.delivery.wording import count
from tldr_assets.digest import digest
from tldr_assets.errors import InputError
from tldr_assets.project.editing import change_names, put_readers
from tldr_assets.project.evaluation import Key, add_keys
from tldr_assets.project.feedback import Added, Feedback, add_feedback
from tldr_assets.project.folder import Project
from tldr_assets.settings.readers import Reader, Request
from tldr_assets.sources.dates import read_date
from tldr_assets.sources.opentldr.knowledge import known_names
from tldr_assets.sources.opentldr.repository import Entry, Repository
from tldr_assets.sources.records import as_number

T = TypeVar("T")

_REFUSALS_SHOWN = 20


def migrate(project: Project, repository: Repository) -> list[str]:
    """Gives lines to print."""
    lines = [*_add_readers(project, repository), *_add_names(project, repository)]
    project = Project(project.home)  # with the readers just added
    lines += _record(project, repository, "EvalKey", "Evaluation keys", _key, add_keys)
    lines += _record(project, repository, "Feedback", "Feedback", _feedback, partial(add_feedback, keep_unlinked=True))
    if refused := repository.refused:
        lines += [f"Refused {len(refused):,}:", *(f"  {each}" for each in refused[:_REFUSALS_SHOWN])]
        lines += [f"  and {len(refused) - _REFUSALS_SHOWN:,} more"] * (len(refused) > _REFUSALS_SHOWN)
    return lines


def _add_readers(project: Project, repository: Repository) -> Iterator[str]:
    """As in OpenTLDR, a user is known by name and a request by its title, and the first of each stands."""
    before = {reader.name.casefold(): reader for reader in project.roster.readers}
    readers, unused = dict(before), dict[str, None]()
    for entry in (entries := repository.by_class["User"] + repository.by_class["Request"]):
        if not (name := entry.text("user", "name", "email")):
            repository.refused.append(entry.refusal(f"is a {entry.fields['class']} that names no user"))
            continue
        reader, email = readers.get(name.casefold()) or Reader(name=name), entry.text("email") or None
        if reader.email and email and email.casefold() != reader.email.casefold():
            unused[f"{reader.name} has the address {reader.email}; {email} is also given, and is not used."] = None
        requests = reader.requests
        if entry.fields["class"] == "Request":
            try:
                request = Request.model_validate({key: entry.text(key) for key in ("title", "text") if entry.text(key)})
            except ValidationError:
                repository.refused.append(entry.refusal("is a Request with neither a title nor a text"))
                continue
            requests += (request,) * all(request.title != each.title for each in requests)
        readers[name.casefold()] = reader.model_copy(update={"email": reader.email or email, "requests": requests})

    asked = {key: len(reader.requests) for key, reader in before.items()}
    changed = [
        reader.model_copy(update={"requests": reader.requests[asked.get(key, 0) :]})
        for key, reader in readers.items()
        if reader != before.get(key)
    ]
    if changed:
        put_readers(project, changed)
    if entries:
        new_requests = sum(len(reader.requests) for reader in changed)
        yield f"readers.yaml: {count(len(readers) - len(before), 'new reader')}, {count(new_requests, 'new request')}."
        yield from unused


def _add_names(project: Project, repository: Repository) -> Iterator[str]:
    if repository.by_class["ReferenceNode"] or repository.by_class["ReferenceEdge"]:
        before = project.known_names
        after = known_names(repository, before)
        if tuple(after) != before:
            change_names(project, lambda now: list(after if now == before else known_names(repository, now)))
        links = sum(len(known.links) for known in after) - sum(len(known.links) for known in before)
        yield f"reference.yaml: {count(len(after) - len(before), 'new name')}, {count(links, 'new link')}."


def _record(
    project: Project,
    repository: Repository,
    kind: str,
    label: str,
    convert: Callable[[Entry], T],
    add: Callable[[Project, list[T]], Added],
) -> Iterator[str]:
    entries, values = [], []
    for entry in repository.by_class[kind]:
        try:
            values.append(convert(entry))
            entries.append(entry)
        except InputError as error:
            repository.refused.append(entry.refusal(str(error)))
    if values:
        added = add(project, values)
        repository.refused += [entries[at].refusal(str(error)) for at, error in added.refused.items()]
        unlinked = f", of which {added.unlinked:,} name no known article" if added.unlinked else ""
        yield f"{label}: {added.new:,} new{unlinked}."


def _key(entry: Entry) -> Key:
    score = _score(entry)
    return Key(
        request=entry.text("request"),
        article=entry.text("content"),
        reader=entry.text("user") or None,
        score=1.0 if score is None else score,
        text=entry.text("text"),
    )


def _feedback(entry: Entry) -> Feedback:
    score = _score(entry)
    return Feedback(
        kind="click" if score is None and entry.text("click_date") else None,
        article=entry.text("content", "url", "link") or None,
        reader=entry.text("user") or None,
        request=entry.text("request") or None,
        given_at=read_date(entry.text("click_date", "date"), lambda: "month-first").moment,
        score=score,
        uid=entry.text("uid") or digest(*entry.origin.split("/")[-3:], entry.place),
    )


def _score(entry: Entry) -> float | None:
    """OpenTLDR writes -1 for a score that it doesn't know."""
    try:
        score = as_number(entry.text("score") or "-1")
    except ValueError:
        raise InputError(f"has the score {entry.text('score')[:20]!r}, which is not a number") from None
    return None if score == -1 else score
