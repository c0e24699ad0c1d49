import pytest

from reportgen.core.errors import ConfigError
from tests.config.test_mistakes_together import places_in
from tests.support import linear_table, prepared_for


@pytest.mark.parametrize(
    ("config", "places"),
    [
        ({"where": "aera > 0", "focus": "flor"}, ["focus", "where"]),
        (
            {"scenarios": {"a": {"x0": "big"}}, "models": "logistic", "data": {"max_age": "2d"}},
            ["data.max_age", "models[0].type", "scenarios.a.x0"],
        ),
    ],
)
def test_mistakes_that_need_the_table_come_together(config, places):
    with pytest.raises(ConfigError) as error:
        prepared_for(linear_table(), **config)
    assert places_in(str(error.value)) == places
