"""A CLX workflow. Besides the import, the line with `frame_type` is all that changed."""

from typing import Any

from tldr_assets import Workflow


class Enrich(Workflow):
    frame_type = "pandas"

    def workflow(self, dataframe: Any) -> Any:
        dataframe["enriched"] = dataframe["firstname"].str.upper()
        return dataframe
