"""`FILE.py:NAME`, a user's loss or target. The file is run, so only a command line names one."""

import runpy
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from exactsp.kernel.base import InputError
from exactsp.model.names import unknown


def name_or_function(reference: str, what: str) -> Any:
    """The function, unless the text is the name of something built in."""
    if ".py" not in reference.lower():
        return reference
    file, _, name = reference.rpartition(":")
    if not Path(file).is_file():
        raise InputError(f"{file or reference}: expected FILE.py:NAME, with a file that exists")
    sys.path.insert(0, str(Path(file).resolve().parent))  # as `python FILE.py` would
    try:
        with redirect_stdout(sys.stderr):
            names = runpy.run_path(file)
    except (Exception, SystemExit) as error:
        raise InputError(f"{file}: running it raises {type(error).__name__}: {error}") from None
    functions = [key for key, x in names.items() if callable(x) and not key.startswith("_")]
    if name not in functions:
        raise unknown(f"{what} in {file}:", name, functions)
    return names[name]
