"""A whole audit as one file: a zip archive of the tables as they came, and of the rest as JSON. It holds no results."""

import hashlib
import io
import json
import zipfile
from dataclasses import asdict, dataclass, replace
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_BYTES, check_size
from fairaudit.spec.handover import Notes
from fairaudit.spec.request import DECLARED, SETTINGS_VERSION
from fairaudit.tables.combine import Files, Upload
from fairaudit.tables.dataset import Dataset

EXTENSION = "fairaudit"
_FORMAT, _VERSION, _INDEX = "fairaudit-audit", 1, "audit.json"
MOST_BYTES, _MOST_INDEX_BYTES = 2 * MAX_BYTES, 2**25
_MAIN, _STACKED, _JOINED, _MADE = "main", "stacked", "joined", "made"


@dataclass(frozen=True, eq=False)
class SavedAudit:
    name: str
    origin: Files | Dataset  # a table that FairAudit made has no file
    options: dict[str, Any]
    confirmed: bool  # else the options are what had been chosen so far
    notes: Notes

    def _parts(self) -> list[tuple[str, Upload]]:
        if isinstance(origin := self.origin, Dataset):
            return [(_MADE, Upload("table.parquet", origin.to_frame().to_parquet()))]
        joined = [(_JOINED, origin.joined)] if origin.joined else []
        return [(_MAIN, origin.main), *((_STACKED, file) for file in origin.stacked), *joined]

    def to_bytes(self) -> bytes:
        parts, buffer = self._parts(), io.BytesIO()
        _check_total(sum(file.size for _, file in parts))
        check_size(size=max(file.size for _, file in parts))
        parts = [(role, Upload(file.name, file.path.read_bytes()) if file.path else file) for role, file in parts]
        index = {
            "format": _FORMAT,
            "version": _VERSION,
            "options_version": SETTINGS_VERSION,
            "name": self.name,
            "files": [{"role": role, "name": file.name, "sha256": _digest(file.raw)} for role, file in parts],
            "confirmed": self.confirmed,
            "options": self.options,
            "notes": asdict(self.notes),
        }
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_INDEX, json.dumps(index, indent=2, ensure_ascii=False))
            for place, (_, file) in enumerate(parts):
                archive.writestr(_member(place, file.name), file.raw)
        return buffer.getvalue()

    @staticmethod
    def from_upload(upload: Upload) -> "SavedAudit":
        try:
            with upload.open() as file:
                return _read(zipfile.ZipFile(file))
        except (InputError, MemoryError):
            raise
        except Exception as error:  # the archive, the JSON and Parquet each have exceptions of their own
            raise InputError(
                f"“{upload.name}” is damaged, or is no saved audit. Open another copy, or start again from the table."
            ) from error


def fits(files: Files) -> bool:
    sizes = [file.size for file in files.uploads]
    return sum(sizes) <= MOST_BYTES and max(sizes) <= MAX_BYTES


def is_audit_file(upload: Upload) -> bool:
    """By its name, or by its first member if it was renamed."""
    with upload.open() as file:
        return upload.name.lower().endswith(f".{EXTENSION}") or file.read(40)[30:] == _INDEX.encode()


def _digest(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()


def _member(place: int, name: str) -> str:
    return f"tables/{place + 1}/{PureWindowsPath(name).name}"


def _check_total(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError("The audit's files hold more than 2 GB together, which is the limit of a saved audit.")


def _of_type(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(value)
    return value


def _notes(stored: dict[str, Any]) -> Notes:
    people = {
        key: {int(row): _of_type(text, str) for row, text in rows.items()} for key, rows in stored["people"].items()
    }
    groups = {label: _of_type(text, str) for label, text in stored["groups"].items()}
    return Notes(_of_type(stored["verdict"], str), groups, people)


def _made_table(raw: bytes) -> Dataset:
    about = pq.read_metadata(io.BytesIO(raw))
    size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    check_size(size=size, rows=about.num_rows, columns=about.num_columns - 1)
    return Dataset.of(pd.read_parquet(io.BytesIO(raw)))


def _origin(archive: zipfile.ZipFile, listed: list[dict[str, Any]]) -> Files | Dataset:
    members = [archive.getinfo(_member(place, entry["name"])) for place, entry in enumerate(listed)]
    _check_total(sum(member.file_size for member in members))
    parts: dict[str, list[Upload]] = {role: [] for role in (_MAIN, _STACKED, _JOINED, _MADE)}
    for entry, member in zip(listed, members, strict=True):
        check_size(size=member.file_size)
        if _digest(raw := archive.read(member)) != entry["sha256"]:
            raise InputError(f"In the saved audit, “{entry['name']}” was changed after saving. Open another copy.")
        parts[entry["role"]].append(Upload(entry["name"], raw))
    if parts[_MADE]:
        return _made_table(parts[_MADE][0].raw)
    (main,) = parts[_MAIN]
    files = Files(main, tuple(parts[_STACKED]))
    return replace(files, joined=parts[_JOINED][0]) if parts[_JOINED] else files


def _read(archive: zipfile.ZipFile) -> SavedAudit:
    if archive.getinfo(_INDEX).file_size > _MOST_INDEX_BYTES:
        raise InputError("The saved audit's choices and notes take more than 32 MB, which is the limit.")
    index = json.loads(archive.read(_INDEX))
    if index["format"] != _FORMAT:
        raise ValueError(index["format"])
    if _of_type(index["version"], int) > _VERSION or index["options_version"] > SETTINGS_VERSION:
        raise InputError("This audit was saved by a newer FairAudit. Update FairAudit to open it.")
    options = {name: DECLARED[name].clean(name, value) for name, value in index["options"].items()}
    origin, confirmed = _origin(archive, index["files"]), _of_type(index["confirmed"], bool)
    return SavedAudit(_of_type(index["name"], str), origin, options, confirmed, _notes(index["notes"]))
