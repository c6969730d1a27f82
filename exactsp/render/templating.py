"""The template of an audit's report."""

from jinja2 import Environment, PackageLoader, StrictUndefined

HTML = Environment(
    loader=PackageLoader("exactsp.render"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    autoescape=True,  # so users' words stay text
)
