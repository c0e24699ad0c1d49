"""The keys that every channel has for trying again."""

from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, Field

from reportgen.config.fields import Duration, Settings, Whole


def _within_an_hour(wait: timedelta) -> timedelta:
    if not timedelta(0) < wait <= timedelta(hours=1):
        raise ValueError("should be more than 0s and at most 1h.")
    return wait


Wait = Annotated[Duration, AfterValidator(_within_an_hour)]


class Retrying(Settings):
    retries: Annotated[Whole, Field(ge=0, le=10)] = Field(
        3, description="Further tries, within one run, after a temporary failure."
    )
    retry_wait: Wait = Field(
        timedelta(seconds=2), description="The wait before the first retry; it doubles each time."
    )

    @property
    def retry_waits(self) -> list[float]:
        return [self.retry_wait.total_seconds() * 2**n for n in range(self.retries)]
