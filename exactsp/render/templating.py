"""Templates for LaTeX and Coq, with delimiters that neither language uses."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from exactsp.render import statement_tex as statement
from exactsp.render import tex, words


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("exactsp.render"),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(tex=tex, words=words, english=statement)
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)
