"""`list`."""

from exactsp.cli.common import print_json
from exactsp.render import catalogue


def run(as_json: bool) -> None:
    if as_json:
        print_json(catalogue.as_json())
    else:
        from exactsp.render import console
        from exactsp.render.formats import terminal

        terminal.show(console.names())
