from tldr_assets.pipeline.research import RESEARCH_ASSETS

research = RESEARCH_ASSETS.part()
