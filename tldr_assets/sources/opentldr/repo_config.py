"""OpenTLDR's `repo_config`, which says where a data repository is. No message here quotes it: it may hold keys."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, SecretStr, model_validator

from tldr_assets.errors import InputError
from tldr_assets.sources.records import InputFile, opening_of

_MAX_CHARS = 100_000


class RepoConfig(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True, defer_build=True, coerce_numbers_to_str=True)

    repo_type: Literal["files", "s3"]
    path: str | None = None
    bucket: str | None = None
    prefix: str | None = None
    aws_access_key_id: SecretStr | None = None
    aws_secret_access_key: SecretStr | None = None

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        if not (self.path if self.repo_type == "files" else self.bucket):
            raise ValueError
        return self


def read_repo_config(path: Path) -> RepoConfig | None:
    """None if the file is something else."""
    text = ""
    with suppress(OSError, InputError):
        text = opening_of(InputFile.at(path), _MAX_CHARS)
    return parse_repo_config(text, path.name) if "repo_type" in text else None


def parse_repo_config(text: str, name: str) -> RepoConfig:
    """As JSON or YAML, or as a notebook writes it, in single quotes."""
    try:
        return RepoConfig.model_validate(yaml.safe_load(text.replace("\t", " ")))
    except (yaml.YAMLError, ValueError, RecursionError):
        raise InputError(
            f'{name} is not a valid repo_config: write {{"repo_type": "files", "path": …}} '
            'or {"repo_type": "s3", "bucket": …, "prefix": …}'
        ) from None
