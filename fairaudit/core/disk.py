"""Write to disk so that a file, or a folder's set of files, appears whole or not at all."""

import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from fairaudit.core.errors import InputError

Content = bytes | Iterable[bytes]
_PATIENCE = 10  # seconds, for another run to put its files in place


def _write(path: Path, content: Content) -> None:
    with path.open("xb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)
        file.flush()
        os.fsync(file.fileno())


def write_bytes(path: str | os.PathLike[str], content: Content) -> None:
    target = Path(path).resolve()
    draft = target.with_name(f".fairaudit-{secrets.token_hex(8)}")
    try:
        _write(draft, content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"The file “{path}” cannot be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


class ResultsFolder:
    """The files of these `names` in a folder, which are only ever replaced together. Its other files are left alone."""

    def __init__(self, folder: Path, names: Collection[str], inputs: Iterable[Path]) -> None:
        """What would stand in the way is refused now, before any work is done."""
        self._folder, self._names = folder, names
        with self._explained():
            present = [folder / name for name in names if (folder / name).exists()]
            for read in filter(Path.exists, inputs):
                if any(map(read.samefile, present)):
                    raise InputError(f"The results would overwrite “{read}” itself. Choose another folder with --out.")
            if blocking := [path for path in present if path.is_dir()]:
                raise InputError(f"“{blocking[0]}” is a folder, where a result belongs. Choose another with --out.")
            nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
            tempfile.TemporaryFile(dir=nearest).close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"The folder “{self._folder}” cannot be written to: {error.strerror}. Nothing in it was changed."
            ) from error

    def replace_with(self, files: Mapping[str, Content]) -> None:
        with self._explained():
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder, prefix=".fairaudit-new-") as new:
                for name, content in files.items():
                    _write(Path(new, name), content)
                self._swap(Path(new))

    def _claim(self) -> Path:
        """An empty folder for the old files. Only one run at a time can make it."""
        old = self._folder / ".fairaudit-old"
        for _ in range(10 * _PATIENCE):
            with suppress(FileExistsError):
                old.mkdir()
                return old
            time.sleep(0.1)
        raise InputError(f"A run that was cut off left its folder's earlier results in “{old}”. Move or delete it.")

    def _swap(self, new: Path) -> None:
        """All the old files go before a new one comes, so even a power cut cannot leave both kinds side by side."""
        folder, old = self._folder, self._claim()
        moves = [(folder / name, old / name) for name in self._names if os.path.lexists(folder / name)]
        moves += [(path, folder / path.name) for path in new.iterdir()]
        begun = []
        try:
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
