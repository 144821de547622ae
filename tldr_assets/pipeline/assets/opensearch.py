import dagster as dg

from tldr_assets.pipeline.part import Part
from tldr_assets.pipeline.resources import BUILD
from tldr_assets.project.folder import Project
from tldr_assets.project.opensearch import update_article_index
from tldr_assets.tables.intake import CONTENT


@Part
def opensearch(project: Project, calendar: dg.DailyPartitionsDefinition) -> dg.Definitions:
    if not project.settings.search.url:
        return dg.Definitions()

    @dg.asset(group_name="features", kinds={"opensearch"}, deps=[CONTENT.name], required_resource_keys={BUILD})
    def opensearch_index(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        """One document per stored article, behind an alias. Only the days that have changed are written."""
        return dg.MaterializeResult(metadata={"written": update_article_index(context.resources.build.project)})

    job = dg.define_asset_job("reindex", selection=[opensearch_index], description="Updates the OpenSearch index.")

    @dg.asset_sensor(asset_key=dg.AssetKey(CONTENT.name), job=job, default_status=dg.DefaultSensorStatus.RUNNING)
    def reindex_new_content() -> dg.RunRequest:
        """Updates the index whenever a day of articles has been built."""
        return dg.RunRequest()

    return dg.Definitions(assets=[opensearch_index], jobs=[job], sensors=[reindex_new_content])
