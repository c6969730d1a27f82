"""An output folder, where we replace only what we wrote and nobody has changed.

The folder's manifest has a line for each file ever written there: its hash, the hash of its
question, and its name. Lines are only appended, and before the files are written, so neither an
interruption nor a second run at the same time leaves a file of ours unlisted.
"""

import json
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import NamedTuple

from exactsp.kernel.base import InputError
from exactsp.write.files import refuse_targets, write_files

MANIFEST = ".exactsp-manifest"
_EMPTY = sha256().hexdigest()


class Entry(NamedTuple):
    digest: str  # empty once we have removed the file, which frees its name
    question: str
    name: str


class Found(NamedTuple):
    """A file in the folder, and what the manifest says of it."""

    digest: str
    question: str | None  # None if it is not listed
    unchanged: bool


class Output:
    """The files that answer one question. Call `check` before the work, and `save` after it.

    `endings` are what may follow `stem` in their names. With a stem, the answer takes a longer one
    if another question has it. With `clears`, what is left of an earlier answer is removed.
    `mark` ends the name of a file that people do not write, by which a lost manifest shows.
    """

    def __init__(
        self,
        folder: Path,
        question: object,
        endings: Collection[str],
        *,
        stem: str = "",
        inputs: Sequence[Path] = (),
        clears: bool = True,
        mark: str = ".cert.json",
    ) -> None:
        self.folder, self.endings, self.stem, self.inputs = folder, endings, stem, inputs
        self.clears, self.mark = clears, mark
        self.question = sha256(json.dumps([stem, question]).encode()).hexdigest()[:16]
        self._entries: dict[str, list[Entry]] = {}

    def check(self) -> None:
        """Raise `InputError` if the answer might not be saved. Leaves nothing behind."""
        with self._reporting():
            _try_writing(self.folder)
            self._read_manifest()
            names = [self.free_stem() + ending for ending in self.endings]
            found = self._look(names + (self._earlier() if self.clears else []))
            foreign = {name for name, file in found.items() if file.question != self.question}
            # They may be this very answer, without its manifest. Only `save` can compare them.
            postponed = foreign if any(name.endswith(self.mark) for name in foreign) else set()
            self._refuse({name: file for name, file in found.items() if name not in postponed})

    def save(self, files: Mapping[str, bytes], *, partial: bool = False) -> list[str]:
        """Write the files, given by ending, and return their names. `partial` removes nothing."""
        with self._reporting():
            self._read_manifest()
            stem = self.free_stem()
            named = {stem + ending: data for ending, data in files.items()}
            digests = {name: sha256(data).hexdigest() for name, data in named.items()}
            stale = {}
            if self.clears and not partial:
                others = [stem + ending for ending in self.endings] + self._earlier()
                stale = self._look(name for name in others if name not in named)
            found = self._look(named)
            self._refuse(stale | {n: f for n, f in found.items() if f.digest != digests[n]})
            listed = {n for n, f in found.items() if f.unchanged and f.digest == digests[n]}
            self._record(Entry(digests[n], self.question, n) for n in named if n not in listed)
            write_files({self.folder / name: data for name, data in named.items()})
            for name in stale:
                (self.folder / name).unlink(missing_ok=True)
            self._record(Entry("", self.question, name) for name in stale)
        return list(named)

    def free_stem(self) -> str:
        if not self.stem:
            return ""
        longer = f"{self.stem}-{self.question[:8]}"
        if any((self.folder / (longer + ending)).exists() for ending in self.endings):
            return longer
        found = [self._find(self.stem + ending) for ending in self.endings]
        taken = any(file and file.question not in (None, self.question) for file in found)
        return longer if taken else self.stem

    def _read_manifest(self) -> None:
        self._entries = {}
        with suppress(FileNotFoundError, PermissionError):
            for line in (self.folder / MANIFEST).read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # a line that was cut short lists nothing
                    self._list(Entry(*map(str, json.loads(line))))

    def _list(self, entry: Entry) -> None:
        entries = self._entries.setdefault(entry.name.casefold(), [])  # some disks ignore case
        if not entry.digest:
            entries[:] = [other for other in entries if other.name != entry.name]
        elif entry.name == Path(entry.name).name:
            entries.append(entry)

    def _record(self, entries: Iterable[Entry]) -> None:
        if lines := "".join(f"\n{json.dumps(entry)}" for entry in entries):
            self.folder.resolve().mkdir(parents=True, exist_ok=True)
            # In a shared folder such as /tmp, the manifest may be another user's.
            with suppress(PermissionError), (self.folder / MANIFEST).open("ab") as manifest:
                manifest.write(lines.encode())

    def _earlier(self) -> list[str]:
        """The files that were last written for this question."""
        last = [entries[-1] for entries in self._entries.values() if entries]
        return [entry.name for entry in last if entry.question == self.question]

    def _find(self, name: str) -> Found | None:
        if not (self.folder / name).is_file():
            return None
        with (self.folder / name).open("rb") as file:
            digest = file_digest(file, "sha256").hexdigest()
        entries = self._entries.get(name.casefold(), [])
        matching = [entry for entry in entries if entry.digest == digest]
        question = (matching or entries)[-1].question if entries else None
        return Found(digest, question, bool(matching))

    def _look(self, names: Iterable[str]) -> dict[str, Found]:
        names = list(names)
        refuse_targets([self.folder / name for name in names], self.inputs)
        return {name: file for name in names if (file := self._find(name))}

    def _refuse(self, found: Mapping[str, Found]) -> None:
        for name, file in found.items():
            if file.digest == _EMPTY or (file.unchanged and file.question == self.question):
                continue
            if file.question is None:
                cause = "exists, and exactsp has no record of writing it"
            elif file.unchanged:
                cause = "holds the answer to another question"
            else:
                cause = "has changed since exactsp wrote it"
            raise InputError(
                f"{self.folder / name} {cause}, so nothing was written; "
                "move or delete it, or choose another place for the output"
            )

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"{self.folder} cannot be written: a file stands in the way") from None
        except OSError as error:
            path = error.filename or self.folder
            raise InputError(f"{path} cannot be written: {error.strerror}") from None


def _try_writing(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, folder) from None
