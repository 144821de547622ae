"""A project's folders and S3 prefixes, ready to be listed."""

import os
from functools import partial
from typing import Any

from tldr_assets.errors import InputError
from tldr_assets.project.folder import Project
from tldr_assets.settings.sources import FolderSource
from tldr_assets.sources.folders import Folder, LocalFolder, S3Folder
from tldr_assets.sources.opentldr.repo_config import read_repo_config
from tldr_assets.stores.s3 import open_s3_client


def folders_of(project: Project) -> list[Folder]:
    return [open_folder(project, source) for source in project.settings.folders]


def open_folder(project: Project, source: FolderSource) -> Folder:
    if source.path.startswith("s3://"):
        return S3Folder(source, partial(_connect, project, source))
    return LocalFolder(source, project.home)


def _connect(project: Project, source: FolderSource) -> Any:
    """Keys in a repo_config are read when needed and stay in that file, so they reach no settings, log or snapshot."""
    environment = dict(os.environ)
    if source.keys_from:
        config = read_repo_config(project.home / source.keys_from)
        if not (config and config.aws_access_key_id and config.aws_secret_access_key):
            raise InputError(f"can't be opened: {source.keys_from} is missing or no longer has the keys")
        environment["S3_ACCESS_KEY_ID"] = config.aws_access_key_id.get_secret_value()
        environment["S3_SECRET_KEY"] = config.aws_secret_access_key.get_secret_value()
    return open_s3_client(environment, project.settings.stores.s3_endpoint, project.settings.stores.s3_region)
