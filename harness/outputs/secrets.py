"""Keeps a password in a URI out of everything that is shown or saved."""

import logging
import os
import re
from base64 import b64encode
from urllib.parse import quote, unquote

MASK = "***"
PASSWORD_VARIABLE = "MLFLOW_TRACKING_PASSWORD"
_PASSWORD = re.compile(r"(://[^/:@\s]*:)(\S+)(?=@)|([?&;](?:password|passwd|pwd)=)([^&;\s'\"]+)", re.IGNORECASE)
_PASSWORD_IN_URI = re.compile(_PASSWORD.pattern.replace(r"\S+", ".+"), re.IGNORECASE)  # there it may hold a space
_SIGNED_ADDRESS = re.compile(r"([?&][\w-]*(?:signature|sig|token|credential)=)[^&\s'\"]+", re.IGNORECASE)


def redact(text: str) -> str:
    return _PASSWORD.sub(_masked, text)


def redact_reply(text: str) -> str:
    """A server's error may also quote the credentials that it was sent, or the signed address of an upload."""
    password = os.environ.get(PASSWORD_VARIABLE, "")
    login = f"{os.environ.get('MLFLOW_TRACKING_USERNAME', '')}:{password}"
    spellings = [b64encode(os.fsencode(login)).decode(), quote(password, safe=""), password] if password else []
    for secret in filter(None, [os.environ.get("MLFLOW_TRACKING_TOKEN"), *spellings]):
        text = text.replace(secret, MASK)
    return redact(_SIGNED_ADDRESS.sub(rf"\1{MASK}", text))


def hide_password(uri: str) -> str:
    """Move the URI's password to MLflow's own variable, which the workers of a sweep inherit, and mask it."""
    match = _PASSWORD_IN_URI.search(uri)
    if match and (password := match[2] or match[4]) != MASK:
        os.environ[PASSWORD_VARIABLE] = unquote(password)
    return _PASSWORD_IN_URI.sub(_masked, uri)


def restore_password(uri: str) -> str:
    return uri.replace(MASK, quote(os.environ.get(PASSWORD_VARIABLE, ""), safe=""))


def _masked(match: re.Match[str]) -> str:
    return (match[1] or match[3]) + MASK


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))
