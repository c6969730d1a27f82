"""The templates of Coq files and of an audit's report."""

from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

_environment = partial(
    Environment,
    loader=PackageLoader("exactsp.render"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
HTML = _environment(autoescape=True)  # so users' words stay text
COQ = _environment(  # with delimiters that Coq does not use
    block_start_string="<%",
    block_end_string="%>",
    variable_start_string="<<",
    variable_end_string=">>",
    comment_start_string="<#",
    comment_end_string="#>",
    keep_trailing_newline=True,
)
