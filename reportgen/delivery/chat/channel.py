"""The channel for one entry of `notify`."""

import json
import time
import urllib.error
import urllib.request
from collections.abc import Collection, Sequence
from contextlib import suppress
from http.client import HTTPException, InvalidURL

from reportgen import __version__
from reportgen.config.notify import Hook
from reportgen.delivery.channel import Channel, Message, MessageKind, SendFailure, SendFailures
from reportgen.delivery.chat import replies
from reportgen.delivery.chat.plain import plain_message
from reportgen.delivery.chat.post import Post
from reportgen.delivery.chat.slack import slack_message
from reportgen.delivery.chat.teams import teams_message
from reportgen.delivery.tls import verifying_context
from reportgen.delivery.web import knock, opener_for

SECONDS_BETWEEN_POSTS = {"slack": 1.0, "teams": 1.0, "webhook": 0.0}
MAX_ANSWER_BYTES = 4000
_HEADERS = {
    "Content-Type": "application/json; charset=utf-8",
    "User-Agent": f"reportgen/{__version__}",
}


class ChatChannel(Channel):
    max_recipients = 1
    folds_repeats = False

    def __init__(self, hook: Hook, own_paths: Collection[str]) -> None:
        self.hook = hook
        self.own_paths = own_paths
        self.name = hook.label
        self.topic = hook.service
        self.retry_waits = hook.retry_waits
        self.wants_only_changes = hook.when == "changed"
        self._free_at = 0.0

    def recipients(self, kind: MessageKind) -> list[str]:
        takes_it = self.hook.takes_reports if kind == "report" else self.hook.takes_alerts
        return [self.name] if takes_it else []

    def succeeds(self, recipient: str) -> bool:
        """A webhook is mended by making a new one, which has a new address."""
        return recipient.startswith(f"{self.hook.service} (")

    def send(self, message: Message, recipients: Sequence[str]) -> SendFailures:
        body = self._body(message)
        if (pause := self._free_at - time.monotonic()) > 0:
            time.sleep(pause)
        if failure := self._post(body):
            return dict.fromkeys(recipients, failure)
        self._free_at = time.monotonic() + SECONDS_BETWEEN_POSTS[self.hook.service]
        return {}

    def check(self) -> str:
        try:
            knock(self.hook.address, verifying_context(), self.hook.timeout.total_seconds())
        except (OSError, HTTPException, ValueError) as error:
            raise replies.unreached(error).of(self.name) from None
        what = "reports and alerts" if self.hook.send == "both" else self.hook.send
        return f"{self.name} is for {what}. Its host accepts the connection; nothing was posted"

    def _body(self, message: Message) -> bytes:
        post = Post.of(message, self.hook.link, self.own_paths)
        if self.hook.service == "slack":
            content = slack_message(post)
        elif self.hook.service == "teams":
            content = teams_message(post)
        else:
            content = plain_message(post, message)
        return json.dumps(content, ensure_ascii=False).encode(errors="replace")

    def _post(self, body: bytes) -> SendFailure | None:
        hook = self.hook
        request = urllib.request.Request(hook.address, body, _HEADERS)
        opener = opener_for(hook.address, verifying_context())
        try:
            response = opener.open(request, timeout=hook.timeout.total_seconds())
        # urllib wraps whatever goes wrong until the request is out, and nothing after that.
        except (urllib.error.URLError, InvalidURL, ValueError) as error:
            raise replies.unreached(error) from None
        except (OSError, HTTPException) as error:
            return replies.unanswered(hook, error)
        answer = b""
        with response, suppress(OSError, HTTPException, ValueError):  # the status has decided it
            answer = response.read1(MAX_ANSWER_BYTES)
        return replies.refusal(hook, response.status, response.headers, answer)
