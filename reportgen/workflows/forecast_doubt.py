"""What the analyst is told where nothing shows whether a forecast's target adds up."""

from reportgen.config.schema import Config
from reportgen.core.dated import Nature


def doubts_about_adding(config: Config, nature: Nature) -> list[str]:
    if nature != "unknown":
        return []
    return [
        f"'{config.target}' is averaged, since it is not clear that its values add up. "
        "Set forecast.combine to sum for totals, or to mean to keep averages."
    ]
