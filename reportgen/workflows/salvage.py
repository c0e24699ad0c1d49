"""What can still be used of a config that does not load."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reportgen.config.document import Document, environment_with, read_document
from reportgen.config.load import salvage_config
from reportgen.config.schema import Config, Output
from reportgen.core.errors import ConfigError, ReportgenError
from reportgen.delivery.audience import Audience
from reportgen.delivery.record import RECORD_FILE, DeliveryRecord
from reportgen.store.folder import OutputFolder
from reportgen.store.names import MAIL_OWED


@dataclass(frozen=True)
class Remains:
    config: Config | None  # good for its channels and its folder alone
    folder: OutputFolder
    values: dict[str, Any] | None  # None where the file is no YAML at all

    @property
    def has_every_channel(self) -> bool:
        if self.config is None or self.values is None:
            return False
        hooks = self.values.get("notify") or []
        written = bool(self.values.get("email")), len(hooks) if isinstance(hooks, list) else 1
        return written == (bool(self.config.email), len(self.config.notify))

    def would_drop_someone(self) -> bool:
        """A misspelt or misplaced section looks like one that was removed."""
        assert self.config
        audience = Audience.of(self.config)
        with suppress(OSError, ReportgenError):
            for run in [*self.folder.runs(), *self.folder.failures()]:
                with suppress(ReportgenError):
                    record = run.has(MAIL_OWED) and run.record(RECORD_FILE, DeliveryRecord)
                    if record and any(record.gone(kind, audience) for kind in record.postings):
                        return True
        return False

    def has_channels(self) -> bool:
        if self.values is not None:
            return bool(self.values.get("email") or self.values.get("notify"))
        newest = next(self.folder.runs(), None)
        return bool(newest and newest.has(RECORD_FILE))


def salvage(path: Path, env_file: Path | None, out: Path | None) -> Remains:
    values = _values(path, env_file)
    chosen = out or _output_dir(values or {}, path)
    config = salvage_config(path, env_file)
    if config:
        output = config.output.model_copy(update={"dir": chosen})
        config = config.model_copy(update={"output": output})
    folder = chosen or Document(path).default_output_dir
    return Remains(config, OutputFolder(folder, path), values)


def _values(path: Path, env_file: Path | None) -> dict[str, Any] | None:
    values = None
    with suppress(ConfigError):
        document = read_document(path)
        values = document.values  # these must do if the env file is what is wrong
        values, _ = document.expand(environment_with(env_file))
    return values if isinstance(values, dict) else None


def _output_dir(values: dict[str, Any], path: Path) -> Path | None:
    output = values.get("output")
    if not isinstance(output, dict) or "${" in str(output.get("dir")):
        return None
    try:
        context = {"folder": path.absolute().parent}
        return Output.model_validate({"dir": output.get("dir")}, context=context).dir
    except ValidationError:
        return None
