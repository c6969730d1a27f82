"""The templates of Coq files and of an audit's report."""

from jinja2 import Environment, PackageLoader, StrictUndefined

_COMMON = Environment(
    loader=PackageLoader("exactsp.render"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
HTML = _COMMON.overlay(autoescape=True)  # so users' words stay text
COQ = _COMMON.overlay(  # with delimiters that Coq does not use
    block_start_string="<%",
    block_end_string="%>",
    variable_start_string="<<",
    variable_end_string=">>",
    comment_start_string="<#",
    comment_end_string="#>",
    keep_trailing_newline=True,
)
