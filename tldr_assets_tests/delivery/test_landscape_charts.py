import pytest

from tldr_assets.delivery.landscape_charts import shade


@pytest.mark.parametrize(("rca", "expected"), [(0.494, 0), (0.498, 1), (0.799, 2), (1.994, 3), (1.998, 4), (6, 4)])
def test_a_cell_has_the_shade_that_the_legend_gives_its_printed_figure(rca, expected):
    assert shade(rca) == expected
