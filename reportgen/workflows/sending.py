"""Sending what an output folder owes, with its segments if it has any."""

from reportgen.config.schema import Config
from reportgen.delivery.audience import Audience
from reportgen.store.folder import OutputFolder
from reportgen.workflows.deliver import Delivery, deliver, repost_run, send_owed


def send_waiting(config: Config, folder: OutputFolder) -> Delivery:
    """Needs the folder's lock."""
    if config.by is None:
        return send_owed(config, folder, Audience.of(config))
    from reportgen.workflows.segments.mail import send_all_owed

    return send_all_owed(config, folder)


def repost(config: Config, run_id: str) -> Delivery:
    """`reportgen send --repost`, which takes the lock."""
    folder = OutputFolder.of(config)
    run = folder.run(run_id)
    with folder.locked(publishing=False):
        repost_run(run)
        return send_waiting(config, folder)


def send(config: Config, segment: str | None, release: str | None) -> Delivery:
    """`reportgen send`, which takes the lock."""
    audience, folder = Audience.of(config), OutputFolder.of(config)
    if config.by is None and segment is None:
        _require_runs(folder, release)
        with folder.locked(publishing=False):
            return deliver(config, folder, audience, release=release)
    from reportgen.workflows.segments.mail import send_command
    from reportgen.workflows.segments.stored import find_segment

    own = None if segment is None else find_segment(config, segment)
    _require_runs(own or folder, release)
    with folder.locked(publishing=False):
        return send_command(config, folder, own, release)


def _require_runs(folder: OutputFolder, release: str | None) -> None:
    """A mistyped folder is an error, not a new one with nothing owed."""
    if release or not any(folder.failures()):
        folder.run(release)
