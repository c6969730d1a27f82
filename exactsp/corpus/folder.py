"""An audit's output folder. It holds one audit, the last."""

from collections.abc import Sequence
from pathlib import Path

from exactsp.api.folder import Output

REPORT, SENTENCES, ILL_FORMED = "report.html", "sentences.csv", "ill-formed.csv"


def output(folder: Path, inputs: Sequence[Path] = ()) -> Output:
    return Output(folder, "audit", (REPORT, SENTENCES), inputs=inputs, mark=SENTENCES)
