"""Where Hydra's override grammar would change or refuse a user's text, quote it first."""

import re
from collections.abc import Iterable
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException

from harness.outputs.secrets import redact

_OVERRIDE = re.compile(r"(\+{0,2}([\w.]+))=(.*)", re.DOTALL)
_LIST_ITEM = re.compile(r"""\s*(?:'([^']*)'|"([^"]*)"|([^,]+?))\s*(?:,|$)""")


def keep_text(argument: str) -> str:
    """Keep the id 1704.1000 from becoming a number, and let a path hold accents or parentheses."""
    match = _OVERRIDE.fullmatch(argument)
    if not match:
        return argument
    prefix, key, value = match.groups()
    if key == "explain":
        listed = value[1:-1] if value.startswith("[") and value.endswith("]") else value
        ids = ["".join(spellings).replace("${", r"\${") for spellings in _LIST_ITEM.findall(listed)]
        return f"{prefix}=[{','.join(map(_quoted, ids))}]"
    if key == "methods" and re.fullmatch(r"\w+(,\w+)*", value):  # without brackets, each name is a list of one
        return f"{prefix}={','.join(f'[{name}]' for name in value.split(','))}"
    try:
        OverridesParser.create().parse_override(argument)
    except HydraException:
        if not value.startswith(("[", "{", "'", '"')):
            return f"{prefix}={_quoted(value)}"
    return argument


def preset_sweeps(hydra: Any) -> list[str]:
    """Return what an experiment's file sweeps, as overrides."""
    return [f"{key}={values}" for key, values in (hydra.sweeper.get("params") or {}).items()]


def swept_values(sweep: Iterable[str], job: Iterable[str]) -> dict[str, str]:
    """Return a job's value for each key that takes several in the sweep. A later override replaces an earlier one."""
    parsed = OverridesParser.create().parse_overrides(list(sweep))
    sweeps = {override.key_or_group: override.is_sweep_override() for override in parsed}
    values = {key.lstrip("+"): value for key, _, value in (override.partition("=") for override in job)}
    return {key: redact(values[key]) for key, swept in sweeps.items() if swept and key in values}


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()
