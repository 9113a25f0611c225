"""Fills a page's template. A page has no script, and asks the network for nothing."""

from collections.abc import Callable
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from inspector.core.text.safe_text import visible

Mask = Callable[[str], str]
"""Hides the secrets in a text."""


def render(package: str | None, template: str, mask: Mask, **values: Any) -> str:
    """The template lies in `package`, and may use those of this one. Every text is masked and escaped."""

    def as_text(value: object) -> object:
        # Markup is what the template's own macros give, and has been through here.
        return visible(mask(value)) if isinstance(value, str) and not isinstance(value, Markup) else value

    environment = Environment(
        loader=ChoiceLoader([PackageLoader(name, ".") for name in (package, __package__) if name]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values)
