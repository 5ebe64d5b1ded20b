"""Fills a template. Every value is escaped, so users' text stays text."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from harness.evaluation.wording import percent
from symbolic.core.storage import atomic_path


def render(template: str, path: Path, **values: Any) -> None:
    page = _environment().get_template(template).render(**values)
    with atomic_path(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="backslashreplace")


@cache
def _environment() -> Environment:
    loader = PackageLoader("harness.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(percent=percent, grouped="{:,}".format)
    return environment
