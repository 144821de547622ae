"""From settings to a client that has reached its brokers."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tldr_assets.errors import SettingsError, StoreError
from tldr_assets.extras import extra
from tldr_assets.settings.kafka import KafkaAccess

with extra("kafka", "Kafka"):
    import confluent_kafka as library

_ERRORS = library.KafkaError
_HOPELESS = (_ERRORS._AUTHENTICATION, _ERRORS._SSL, _ERRORS.SASL_AUTHENTICATION_FAILED)
_CLIENT_STATE = re.compile(r"^\S+://\S+: | \(after \d+ms in state.*")

__all__ = ["Connection", "library"]


class Connection:
    """Files that the settings name are found from `home`."""

    def __init__(self, brokers: Sequence[str], access: KafkaAccess, home: Path) -> None:
        self.brokers = ",".join(broker.strip() for broker in brokers)
        self.patience = access.timeout_seconds
        self._trouble: Any = None
        self._options = {
            "bootstrap.servers": self.brokers,
            "client.id": "tldr-assets",
            "enable.metrics.push": False,
            "reconnect.backoff.max.ms": 2000,
            "log_level": 0,
            "error_cb": self._note,
            **security_options(access, home),
        }

    def open(self, kind: Any, options: dict[str, Any]) -> Any:
        """A producer or a consumer."""
        try:
            client = kind(self._options | options)
        except library.KafkaException as error:
            raise SettingsError(f"Can't set up Kafka at {self.brokers}: {error.args[0].str()}") from None
        deadline, wait = time.monotonic() + self.patience, 0.5
        while True:
            try:
                client.list_topics(timeout=wait)
                return client
            except library.KafkaException:
                client.poll(0)  # which reports why
            if time.monotonic() > deadline or (self._trouble and self._trouble.code() in _HOPELESS):
                client.close()
                raise self.failure("can't be reached")
            wait = min(2 * wait, self.patience / 4)

    def failure(self, what: str) -> StoreError:
        cause = f": {_CLIENT_STATE.sub('', self._trouble.str())}" if self._trouble else ""
        return StoreError(f"Kafka at {self.brokers} {what}{cause}")

    def _note(self, error: Any) -> None:
        if error.code() != _ERRORS._ALL_BROKERS_DOWN:  # which says nothing of the cause
            self._trouble = error


def security_options(access: KafkaAccess, home: Path) -> dict[str, Any]:
    """A password travels unencrypted only if `tls` is turned off in so many words."""
    files = {"ca": access.ca_file, "certificate": access.certificate_file, "key": access.key_file}
    options = {f"ssl.{kind}.location": str(home / Path(path).expanduser()) for kind, path in files.items() if path}
    if lacking := [path for path in options.values() if not Path(path).is_file()]:
        raise SettingsError(f"Kafka's settings name {lacking[0]}, which is not a file")
    encrypted = bool(options or access.sasl_username) if access.tls is None else access.tls
    protocol = "SSL" if encrypted else "PLAINTEXT"
    if not access.sasl_username:
        return options | {"security.protocol": protocol}
    given, variable = access.sasl_password, access.sasl_password_from
    if not (password := given.get_secret_value() if given else os.environ.get(variable or "")):
        raise SettingsError(f"Kafka's password should be in the environment variable {variable}, which is not set")
    login = {"sasl.mechanism": access.sasl_mechanism, "sasl.username": access.sasl_username, "sasl.password": password}
    return options | login | {"security.protocol": f"SASL_{protocol}"}
