"""How long a busy web server asks to be left alone."""

import time
from contextlib import suppress
from datetime import UTC
from email.message import Message
from email.utils import parsedate_to_datetime


def retry_after(headers: Message, usual: float) -> float:
    """In seconds, from a number of them or from a date."""
    asked = headers.get("Retry-After", "").strip()
    with suppress(ValueError, OverflowError):
        if asked.replace(".", "", 1).isdecimal():
            return float(asked)
        moment = parsedate_to_datetime(asked)
        # The oldest form of an HTTP date names no zone, and is in GMT too.
        return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())
    return usual
