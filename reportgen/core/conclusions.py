"""What a result amounts to. The checks decide it, and the documents only word it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Conclusions:
    range_fell_short: bool  # it held clearly fewer of the test rows than it promises
