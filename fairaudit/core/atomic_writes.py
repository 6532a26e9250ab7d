"""Write to disk so that a file, or a folder's set of files, appears whole or not at all."""

import hashlib
import json
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted_list, say

Content = bytes | Iterable[bytes]
MANIFEST_NAME = ".fairaudit-written.json"  # in a folder of results: the SHA-256 of each file that the last run wrote
_LOCK_TIMEOUT = 10  # seconds, for another run to put its files in place


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write_content(path: Path, content: Content) -> None:
    with path.open("xb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)
        file.flush()
        os.fsync(file.fileno())


def write_file_atomically(path: str | os.PathLike[str], content: Content) -> None:
    """Write a file atomically, keeping the permissions of any file that it replaces."""
    target = Path(path).resolve()
    draft = target.with_name(f".fairaudit-{secrets.token_hex(8)}")
    try:
        _write_content(draft, content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(
            say("The file “{path}” cannot be written: {why}.", path=str(path), why=str(error.strerror))
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


class ResultsFolder:
    """A folder of results whose files are replaced all together.

    Only files that an earlier run recorded are touched.
    """

    def __init__(
        self, folder: Path, names: Iterable[str], tables: Iterable[Path], settings: Path | None = None
    ) -> None:
        """Check, before any work is done, that files with these `names` can be written to the folder.

        The `tables` that the run reads are never touched. Its `settings` may be an earlier run's, edited by hand.
        """
        self.path, self._tables, self._settings = folder, list(filter(Path.exists, tables)), settings
        with self._os_errors_as_input_errors():
            self._replaceable_files(names)
            nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
            tempfile.TemporaryFile(dir=nearest).close()

    def _file_hashes_of_last_run(self) -> dict[str, str]:
        # A damaged record vouches for nothing.
        with suppress(FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            return dict(json.loads((self.path / MANIFEST_NAME).read_bytes()))
        return {}

    def _file_is_unedited_since_written(self, path: Path, digest: str | None) -> bool:
        if digest is None or path.is_symlink() or not path.is_file() or any(map(path.samefile, self._tables)):
            return False
        return (self._settings is not None and path.samefile(self._settings)) or _file_digest(path) == digest

    def _replaceable_files(self, names: Iterable[str]) -> list[str]:
        """Return the last run's files that are unedited, refusing to go on if any other file has one of the `names`."""
        recorded, present = self._file_hashes_of_last_run(), list(self.path.iterdir()) if self.path.is_dir() else []
        ours = [path.name for path in present if self._file_is_unedited_since_written(path, recorded.get(path.name))]
        if others := [name for name in names if name not in ours and os.path.lexists(self.path / name)]:
            raise InputError(
                say(
                    "The results would overwrite {others} in “{folder}”, which this run reads, or which no "
                    "earlier run is recorded to have left so. Nothing was changed. Move that away, or choose "
                    "another folder with --out.",
                    others=quoted_list(others),
                    folder=str(self.path),
                )
            )
        return [*ours, *(path.name for path in present if path.name == MANIFEST_NAME)]

    @contextmanager
    def _os_errors_as_input_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                say(
                    "The folder “{folder}” cannot be written to: {why}. Nothing in it was changed.",
                    folder=str(self.path),
                    why=str(error.strerror),
                )
            ) from error

    def replace_files(self, files: Mapping[str, Content]) -> list[str]:
        """Replace the last run's files with these, and return the names of any that stay because they were edited."""
        with self._os_errors_as_input_errors():
            earlier = [name for name in self._file_hashes_of_last_run() if name not in files]
            self.path.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.path, prefix=".fairaudit-new-") as new:
                for name, content in files.items():
                    _write_content(Path(new, name), content)
                record = {name: _file_digest(Path(new, name)) for name in files}
                _write_content(Path(new, MANIFEST_NAME), json.dumps(record, indent=2).encode())
                self._swap_old_files_for_new(Path(new), files)
            return [name for name in earlier if os.path.lexists(self.path / name)]

    def _lock_folder(self) -> Path:
        """Create and return an empty folder for the old files.

        It acts as a lock, as only one run at a time can make it.
        """
        old = self.path / ".fairaudit-old"
        for _ in range(10 * _LOCK_TIMEOUT):
            with suppress(FileExistsError):
                old.mkdir()
                return old
            time.sleep(0.1)
        raise InputError(
            say("A run that was cut off left its folder's earlier results in “{old}”. Move or delete it.", old=str(old))
        )

    def _swap_old_files_for_new(self, new: Path, names: Iterable[str]) -> None:
        """Move the old files out before any new one moves in, so that even a power cut cannot leave the two mixed."""
        folder, old = self.path, self._lock_folder()
        begun = []
        try:
            moves = [(folder / name, old / name) for name in self._replaceable_files(names)]
            moves += [(path, folder / path.name) for path in sorted(new.iterdir())]  # the record comes first
            for source, target in moves:
                begun.append((source, target))
                source.replace(target)
        except BaseException:
            for source, target in reversed(begun):
                if not os.path.lexists(source):
                    target.replace(source)
            old.rmdir()
            raise
        shutil.rmtree(old)
