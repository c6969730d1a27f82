"""An audit, as the API presents it."""

from os import PathLike
from pathlib import Path

from exactsp.corpus.results import Findings


class Audit(Findings):
    """The verdict on each sentence of a corpus, in order of first appearance."""

    def export(self, folder: str | PathLike[str]) -> None:
        """Write the report, the CSV files and a certificate for each failure.

        What an earlier audit wrote there is replaced or removed, unless it was changed since:
        then `InputError` is raised, and nothing is written. Other files stay.
        """
        from exactsp.corpus import report
        from exactsp.corpus.folder import output

        output(Path(folder)).save(report.files(self))
