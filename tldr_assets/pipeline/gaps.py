"""The assets that rank missing articles, partitioned by dump date and language pair, and running them from here."""

from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, cast

import dagster as dg

from tldr_assets.errors import NotFoundError
from tldr_assets.pipeline.instance import launching
from tldr_assets.project.folder import Project
from tldr_assets.project.gaps.dumps import Dumps, find_dumps
from tldr_assets.settings.gaps import Pair

if TYPE_CHECKING:
    from tldr_assets.project.gaps.work import Work

JOB = "build_gaps"
DUMP_DATES = dg.DynamicPartitionsDefinition(name="dump_dates")
PAIRS = dg.DynamicPartitionsDefinition(name="language_pairs")

_WORK = "gap_work"
_CHECK = "held_out_spearman"
_PARTITIONS = dg.MultiPartitionsDefinition({"dump": DUMP_DATES, "pair": PAIRS})


class _Options(TypedDict):
    partitions_def: dg.MultiPartitionsDefinition
    group_name: str
    required_resource_keys: set[str]


_SHARED = _Options(partitions_def=_PARTITIONS, group_name="gaps", required_resource_keys={_WORK})


def partition_of(day: date, pair: Pair) -> dg.MultiPartitionKey:
    return dg.MultiPartitionKey({"dump": str(day), "pair": str(pair)})


def _work(context: dg.AssetExecutionContext) -> "Work":
    keys = cast(dg.MultiPartitionKey, context.partition_key).keys_by_dimension
    return cast("Work", getattr(context.resources, _WORK)(**keys))


@dg.asset(kinds={"polars"}, **_SHARED)
def wiki_sitelinks(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
    """One row per Wikipedia article, with its Wikidata item. A dump is read once, for all pairs."""
    return dg.MaterializeResult(metadata=_work(context).read_sitelinks())


@dg.asset(deps=[wiki_sitelinks], kinds={"polars"}, **_SHARED)
def wiki_pageviews(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
    """One row per Wikipedia article, with its views and its rank in its wiki. Likewise read once."""
    return dg.MaterializeResult(metadata=_work(context).read_pageviews())


@dg.asset(deps=[wiki_pageviews], kinds={"polars"}, **_SHARED)
def gap_features(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
    """One row per article of the source: how it is read everywhere but in the target."""
    return dg.MaterializeResult(metadata=_work(context).make_features())


@dg.asset(
    deps=[gap_features],
    kinds={"numpy"},
    check_specs=[
        dg.AssetCheckSpec(
            _CHECK, asset="gap_model", blocking=True, description="It ranks held-out articles well enough to release."
        )
    ],
    **_SHARED,
)
def gap_model(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None]]:
    """The pair's model, learnt from the articles that both wikis have."""
    work = _work(context)
    model = work.train()
    facts: dict[str, Any] = {"pair": str(work.pair), "spearman": model.spearman, "shared articles": model.shared}
    fault = work.fault_of(model)
    check = dg.AssetCheckResult(check_name=_CHECK, passed=not fault, description=fault, metadata=facts)
    yield dg.MaterializeResult(metadata=facts, check_results=[check])


@dg.asset(deps=[gap_model, gap_features], kinds={"polars"}, **_SHARED)
def gap_scores(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
    """One row per article that the target lacks, with the normalized rank that it would have there."""
    return dg.MaterializeResult(metadata=_work(context).score())


@dg.asset(deps=[gap_scores, wiki_sitelinks], **_SHARED)
def gaps_release(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
    """The pair and all the others as the version of the dumps' date, which goes live unless a later one is."""
    from tldr_assets.project.gaps.publishing import release_pair

    version = release_pair(_work(context))
    return dg.MaterializeResult(metadata={"day": str(version.day), "rows": dict(version.rows)})


def gap_definitions(home: Path, given: "Work | None" = None) -> dg.Definitions:
    """Unless a command has chosen the work, a run reads the configured dumps if they are of its date."""

    @dg.resource(description=f"The project in {home}. Builds of gaps take turns, and don't hold up the daily report.")
    def gap_work() -> Iterator[Callable[[str, str], "Work"]]:
        from tldr_assets.project.gaps.work import Work

        def work_on(dump: str, pair: str) -> Work:
            day = date.fromisoformat(dump)
            return Work(project, day, Pair.model_validate(pair), dumps if dumps and dumps.day == day else None)

        if given:
            yield lambda dump, pair: given
            return
        project = Project(home)
        with project.lock(JOB):
            dumps = find_dumps(project) if project.settings.gaps.sitelinks else None
            yield work_on

    assets = [wiki_sitelinks, wiki_pageviews, gap_features, gap_model, gap_scores, gaps_release]
    job = dg.define_asset_job(
        JOB,
        selection=assets,
        description="Ranks the articles that one Wikipedia lacks, from one date's dumps, and releases the ranking.",
        executor_def=dg.in_process_executor,
    )
    return dg.Definitions(assets=assets, jobs=[job], resources={_WORK: gap_work})


def build_pair(project: Project, pair: Pair, dumps: Dumps | date) -> None:
    """Run the job here, on the project's instance. Given a date, it starts from the dumps that were read for it."""
    from tldr_assets.project.gaps.work import Work

    work = Work(project, dumps, pair) if isinstance(dumps, date) else Work(project, dumps.day, pair, dumps)
    job = gap_definitions(project.home, work).resolve_job_def(JOB)
    with launching(project, JOB) as launcher:
        instance = launcher.instance
        was_known = instance.has_dynamic_partition(str(PAIRS.name), str(pair))
        instance.add_dynamic_partitions(str(DUMP_DATES.name), [str(work.day)])
        instance.add_dynamic_partitions(str(PAIRS.name), [str(pair)])
        try:
            launcher.execute(job, partition_key=partition_of(work.day, pair))
        except NotFoundError:
            if not was_known:  # a mistyped language shouldn't stay in the UI
                instance.delete_dynamic_partition(str(PAIRS.name), str(pair))
            raise
        except dg.DagsterError as error:
            if type(error).__name__ == "DagsterAssetCheckFailedError":  # which Dagster doesn't export
                work.sound_model()
            raise


def build_example(project: Project) -> Pair:
    """Rank a pair of made-up Wikipedias."""
    from tldr_assets.gaps.example import EXAMPLE_DAY, generate_wikis
    from tldr_assets.project.gaps.example import write_dumps

    pages, pair = generate_wikis(1200, ["en", "de", "fr", "es", "ja", "sw", "zh-yue"]), Pair(source="en", target="sw")
    sitelinks, pageviews = write_dumps(pages, project.data / "example-dumps", EXAMPLE_DAY)
    build_pair(project, pair, find_dumps(project, str(sitelinks), [str(pageviews)]))
    return pair
