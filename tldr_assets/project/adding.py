"""Making a folder, a file or an S3 prefix one of a project's sources."""

import os
from pathlib import Path

from pydantic import ValidationError

from tldr_assets.errors import InputError, TldrError
from tldr_assets.project.create import TEMPLATES
from tldr_assets.project.editing import add_to_setting, remove_reader
from tldr_assets.project.file_sources import open_folder
from tldr_assets.project.folder import Project
from tldr_assets.project.home import READERS_FILE
from tldr_assets.project.migration import migrate
from tldr_assets.settings.readers import read_readers
from tldr_assets.settings.sources import FolderSource
from tldr_assets.sources.folders import INBOX
from tldr_assets.sources.opentldr.repo_config import RepoConfig, parse_repo_config, read_repo_config
from tldr_assets.sources.opentldr.repository import is_repository, read_repository


def add_files(project: Project, source: str) -> list[str]:
    """Add it to `folders`, and take in whatever of OpenTLDR's it holds besides content. Gives lines to print."""
    wanted = _folder_source(project, source)
    listed = next((each for each in project.settings.folders if _place(project, each) == _place(project, wanted)), None)
    folder = listed or wanted
    try:
        files = open_folder(project, folder).files()
    except TldrError as error:
        raise InputError(f"{folder.path} was not added: {str(error)[:1].lower()}{str(error)[1:]}") from None
    if not listed and not folder.format and is_repository(files):
        folder = folder.model_copy(update={"format": "opentldr"})

    if listed:
        lines = [f"{folder.path} is a source already."]
    else:
        add_to_setting(project, "folders", [folder.model_dump(mode="json", exclude_defaults=True)])
        lines = [f"Added {folder.path} to tldr.yaml, with {len(files):,} file{'s' * (len(files) != 1)} to collect."]
        lines += [f"Its keys stay in {folder.keys_from}; keep that file."] * bool(folder.keys_from)
    if folder.format == "opentldr":
        untouched = project.roster.readers == read_readers(Path(str(TEMPLATES / READERS_FILE))).readers
        lines += migrate(project, read_repository(file._replace(source=folder) for file in files))
        if untouched:
            lines += _drop_placeholder(project)
    return lines


def spell_path(project: Project, path: Path) -> str:
    """From the project's folder if it lies inside, so that the project can be moved; else absolute."""
    whole = path.expanduser().resolve()
    home = project.home.resolve()
    return (whole.relative_to(home) if whole.is_relative_to(home) else whole).as_posix()


def _drop_placeholder(project: Project) -> list[str]:
    """The reader that `init` wrote is only an example, and would get a report beside the real ones."""
    first, *others = Project(project.home).roster.readers
    if not others or first != project.roster.readers[0]:
        return []
    remove_reader(project, first.name)
    return [f"Removed the example reader, {first.name}."]


def _folder_source(project: Project, source: str) -> FolderSource:
    if source.lstrip().startswith("{"):
        return _from_repo_config(project, parse_repo_config(source, "That"), None)
    if "://" not in source and (config := read_repo_config(path := Path(source).expanduser())):
        return _from_repo_config(project, config, path)
    return _at(project, source)


def _from_repo_config(project: Project, config: RepoConfig, file: Path | None) -> FolderSource:
    if config.repo_type == "files":
        path = Path(config.path or "").expanduser()
        # OpenTLDR reads it from where it is run, which is usually where the file is.
        if file and not path.exists():
            path = file.parent / path
        return _at(project, str(path)).model_copy(update={"format": "opentldr"})
    has_keys = bool(config.aws_access_key_id and config.aws_secret_access_key)
    if has_keys and not file:
        raise InputError("Save a repo_config that has keys as a file, and add that: keys aren't copied into tldr.yaml")
    keys_from = spell_path(project, file) if file and has_keys else None
    found = _at(project, f"s3://{config.bucket}/{(config.prefix or '').lstrip('/')}")
    return found.model_copy(update={"format": "opentldr", "keys_from": keys_from})


def _at(project: Project, place: str) -> FolderSource:
    if "://" not in place:
        place = spell_path(project, Path(place))
        if place in (".", "data"):
            raise InputError("That is the project's own folder; name one that holds articles")
        if f"{place}/".startswith(f"{INBOX}/"):
            raise InputError(f"{INBOX} is always collected. To add an OpenTLDR folder, move it out of there first")
    try:
        return FolderSource(path=place)
    except ValidationError:
        raise InputError("An S3 address should be s3://bucket/prefix, with no keys in it") from None


def _place(project: Project, source: FolderSource) -> str:
    return source.path if "://" in source.path else os.path.realpath(project.home / Path(source.path).expanduser())
