"""tldr.yaml, with the environment laid over it."""

from collections.abc import Mapping
from datetime import time
from pathlib import Path
from typing import Any, Literal

import orjson
from pydantic import Field, SecretStr

from tldr_assets.errors import SettingsError
from tldr_assets.settings.clock import Hour, Zone
from tldr_assets.settings.cluster import Scheduler
from tldr_assets.settings.delivery import DeliverySettings
from tldr_assets.settings.embeddings import EmbeddingSettings
from tldr_assets.settings.feeds import FeedSource, FetchSettings
from tldr_assets.settings.gaps import GapSettings
from tldr_assets.settings.intake import IntakeSettings
from tldr_assets.settings.kafka import KafkaSettings
from tldr_assets.settings.map import MapSettings
from tldr_assets.settings.matching import MatchingSettings
from tldr_assets.settings.names import NameSettings
from tldr_assets.settings.releases import ReleaseSettings
from tldr_assets.settings.research import ResearchSettings
from tldr_assets.settings.search import SearchSettings
from tldr_assets.settings.section import Many, Section, plain_key
from tldr_assets.settings.site import SiteSettings
from tldr_assets.settings.sources import FolderSource
from tldr_assets.settings.stores import StoreSettings
from tldr_assets.settings.stories import EntrySettings, StorySettings
from tldr_assets.settings.topics import TopicSettings
from tldr_assets.settings.workflows import NotebookStep, WorkflowStep
from tldr_assets.settings.writing import WritingSettings
from tldr_assets.settings.yaml_file import Place, YamlFile

ENVIRONMENT_PREFIX = "TLDR_ASSETS_"


class Settings(Section):
    zone: Zone = Field(default="UTC", description="The time zone that decides an article's day, such as Europe/Berlin.")
    build_at: Hour = Field(default=time(6), description="When the daily schedule runs, in that zone.")
    look_back_days: int = Field(default=7, ge=0, le=90, description="How long a story counts as already told.")
    lake: SecretStr | None = Field(default=None, description="`s3://bucket/prefix`, to keep all data there.")
    warehouse: SecretStr | None = Field(default=None, description="`postgresql://…`, for the tables that people query.")
    graph: SecretStr | None = Field(default=None, description="`neo4j://…`, for the knowledge graph.")
    cluster: Scheduler | None = Field(default=None, description="`tcp://scheduler:8786`, to send heavy work to Dask.")
    device: Literal["auto", "cpu", "cuda"] = Field(
        default="auto", description="Where models run. `auto` takes a GPU if there is one and the `gpu` extra is in."
    )
    feeds: Many[FeedSource] = Field(default=(), description="Feeds to collect; `add` writes them here.")
    folders: Many[FolderSource] = Field(default=(), description="Folders and S3 prefixes to collect, likewise.")
    workflows: Many[WorkflowStep] = Field(default=(), description="Your own workflows, run as assets.")
    notebooks: Many[NotebookStep] = Field(default=(), description="Notebooks to run for each day, in order.")
    stores: StoreSettings = Field(default_factory=StoreSettings)
    fetching: FetchSettings = Field(default_factory=FetchSettings)
    intake: IntakeSettings = Field(default_factory=IntakeSettings)
    embeddings: EmbeddingSettings = Field(default_factory=EmbeddingSettings)
    names: NameSettings = Field(default_factory=NameSettings)
    matching: MatchingSettings = Field(default_factory=MatchingSettings)
    stories: StorySettings = Field(default_factory=StorySettings)
    entries: EntrySettings = Field(default_factory=EntrySettings)
    writing: WritingSettings = Field(default_factory=WritingSettings)
    topics: TopicSettings = Field(default_factory=TopicSettings)
    map: MapSettings = Field(default_factory=MapSettings)
    search: SearchSettings = Field(default_factory=SearchSettings)
    releases: ReleaseSettings = Field(default_factory=ReleaseSettings)
    research: ResearchSettings = Field(default_factory=ResearchSettings)
    gaps: GapSettings = Field(default_factory=GapSettings)
    kafka: KafkaSettings = Field(default_factory=KafkaSettings)
    delivery: DeliverySettings = Field(default_factory=DeliverySettings)
    site: SiteSettings = Field(default_factory=SiteSettings)


def read_settings(path: Path, environment: Mapping[str, str]) -> Settings:
    """`TLDR_ASSETS_MAP__NEIGHBOURS` overrides `neighbours` under `map`."""
    file = YamlFile(path)
    values, variables = file.values, dict[Place, str]()
    for variable, value in sorted(environment.items()):
        place = tuple(variable.removeprefix(ENVIRONMENT_PREFIX).lower().split("__"))
        if variable.startswith(ENVIRONMENT_PREFIX) and place[0] in Settings.model_fields and value:
            values = _with_value(values, place, _from_environment(variable, value))
            variables[place] = variable
    return file.parse(Settings, values, elsewhere=variables)


def _from_environment(variable: str, value: str) -> Any:
    try:
        return orjson.loads(value) if value.startswith(("[", "{")) else value
    except orjson.JSONDecodeError:
        raise SettingsError(f"{variable}: a list or a section should be written as JSON") from None


def _with_value(values: Any, place: tuple[str, ...], value: Any) -> Any:
    if not place:
        return value
    section = values if isinstance(values, dict) else {}
    key = next((key for key in section if plain_key(key) == place[0]), place[0])
    return section | {key: _with_value(section.get(key), place[1:], value)}
