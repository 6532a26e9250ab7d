"""The saved-audit file: a zip archive of the original tables, with the options and notes as JSON.

It holds no results.
"""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_AUDITS, MAX_BYTES, check_size
from fairaudit.core.messages import say
from fairaudit.spec.auditor_notes import Comments, Notes
from fairaudit.spec.reading import CombiningOptions, ReadingOptions
from fairaudit.spec.request import DECLARED, SETTINGS_VERSION
from fairaudit.tables.combine import InputFiles, Upload
from fairaudit.tables.dataset import Dataset

EXTENSION = "fairaudit"
_FORMAT, _VERSION, _INDEX = "fairaudit-audit", 3, "audit.json"
MAX_AUDIT_FILE_BYTES, _MOST_INDEX_BYTES = 2 * MAX_BYTES, 2**25
_MAIN, _STACKED, _JOINED, _MADE = "main", "stacked", "joined", "made"


@dataclass(frozen=True, eq=False)
class SavedAudit:
    """One audit as it is saved to a file: its tables, its options and its notes."""

    name: str
    source_files: InputFiles | Dataset  # a table that FairAudit made has no file
    options: dict[str, Any]
    is_confirmed: bool  # else the options are what had been chosen so far
    notes: Notes

    def table_files(self) -> list[tuple[str, Upload]]:
        """Return the audit's table files, each with its role: main, stacked, joined, or made by FairAudit."""
        if isinstance(origin := self.source_files, Dataset):
            return [(_MADE, Upload("table.parquet", origin.to_frame().to_parquet()))]
        joined = [(_JOINED, origin.joined_file)] if origin.joined_file else []
        return [(_MAIN, origin.main_file), *((_STACKED, file) for file in origin.stacked_files), *joined]


def fits_in_audit_file(uploads: Iterable[Upload]) -> bool:
    """Return whether the uploads are small enough to be saved together in one file."""
    sizes = [file.size for file in set(uploads)]
    return sum(sizes) <= MAX_AUDIT_FILE_BYTES and max(sizes, default=0) <= MAX_BYTES


def audit_file_bytes(audits: Sequence[SavedAudit]) -> bytes:
    """Return the content of a saved-audit file. A table that several audits share is stored once."""
    parts = [audit.table_files() for audit in audits]
    files = list(dict.fromkeys(file for listed in parts for _, file in listed))
    _check_total_size(sum(file.size for file in files))
    check_size(size=max(file.size for file in files))
    contents = {file: file.path.read_bytes() if file.path else file.content for file in files}
    entries = {
        file: {
            "name": file.name,
            "member": _zip_member_name(place, file.name),
            "sha256": _content_digest(contents[file]),
        }
        for place, file in enumerate(files)
    }
    described = [
        {"name": audit.name, "files": [{"role": role} | entries[file] for role, file in listed]}
        | {"confirmed": audit.is_confirmed, "options": audit.options, "notes": asdict(audit.notes)}
        for audit, listed in zip(audits, parts, strict=True)
    ]
    index = {"format": _FORMAT, "version": _VERSION, "options_version": SETTINGS_VERSION, "audits": described}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_INDEX, json.dumps(index, indent=2, ensure_ascii=False))
        for file, content in contents.items():
            archive.writestr(entries[file]["member"], content)
    return buffer.getvalue()


def read_audits(upload: Upload) -> list[SavedAudit]:
    """Return the audits in a saved file of any version. The audit that was open comes last."""
    try:
        with upload.open() as file:
            return _read_archive(zipfile.ZipFile(file))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the archive, the JSON and Parquet each have exceptions of their own
        raise InputError(
            say(
                "“{name}” is damaged, or is no saved audit. Open another copy, or start again from the table.",
                name=upload.name,
            )
        ) from error


def is_audit_file(upload: Upload) -> bool:
    """Return whether an upload is a saved audit, by its extension or, if it was renamed, by its first zip member."""
    with upload.open() as file:
        return upload.name.lower().endswith(f".{EXTENSION}") or file.read(40)[30:] == _INDEX.encode()


def _content_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _zip_member_name(place: int, name: str) -> str:
    return f"tables/{place + 1}/{PureWindowsPath(name).name}"


def _check_total_size(size: int) -> None:
    if size > MAX_AUDIT_FILE_BYTES:
        raise InputError(say("The audit's files hold more than 2 GB together, which is the limit of a saved audit."))


def _require_json_type(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(value)
    return value


def _read_generated_table(content: bytes) -> Dataset:
    about = pq.read_metadata(io.BytesIO(content))
    size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    check_size(size=size, rows=about.num_rows, columns=about.num_columns - 1)
    return Dataset.from_frame(pd.read_parquet(io.BytesIO(content)))


def _parse_notes(stored: dict[str, Any]) -> Notes:
    def texts(part: dict[str, Any]) -> dict[str, str]:
        return {key: _require_json_type(text, str) for key, text in part.items()}

    def comments(by_place: dict[str, Any]) -> dict[str, Comments]:
        return {
            place: Comments(_require_json_type(one["verdict"], str), texts(one["groups"]))
            for place, one in by_place.items()
        }

    people = {key: {int(row): text for row, text in texts(rows).items()} for key, rows in stored["people"].items()}
    aside = {question: comments(part) for question, part in stored.get("put_aside", {}).items()}  # from version 3 on
    return Notes(comments(stored["comments"]), people, aside)


def _parse_origin(contents: Mapping[str, bytes], listed: list[dict[str, Any]]) -> InputFiles | Dataset:
    parts: dict[str, list[Upload]] = {role: [] for role in (_MAIN, _STACKED, _JOINED, _MADE)}
    for entry in listed:
        if _content_digest(raw := contents[entry["member"]]) != entry["sha256"]:
            raise InputError(
                say("In the saved audit, “{value}” was changed after saving. Open another copy.", value=entry["name"])
            )
        parts[entry["role"]].append(Upload(entry["name"], raw))
    if parts[_MADE]:
        return _read_generated_table(parts[_MADE][0].content)
    (main,) = parts[_MAIN]
    return InputFiles(main, tuple(parts[_STACKED]), next(iter(parts[_JOINED]), None))


def _parse_audit(contents: Mapping[str, bytes], stored: dict[str, Any]) -> SavedAudit:
    options = {name: DECLARED[name].parse_and_validate(name, value) for name, value in stored["options"].items()}
    origin, confirmed = _parse_origin(contents, stored["files"]), _require_json_type(stored["confirmed"], bool)
    return SavedAudit(
        _require_json_type(stored["name"], str), origin, options, confirmed, _parse_notes(stored["notes"])
    )


def _migrate_audit_from_version_1(index: dict[str, Any]) -> dict[str, Any]:
    """Convert the index of a saved audit in format version 1 to the current format's record of one audit."""
    files = [entry | {"member": _zip_member_name(place, entry["name"])} for place, entry in enumerate(index["files"])]
    notes = {"comments": {index["options"].get("stage") or "": index["notes"]}, "people": index["notes"]["people"]}
    return index | {"files": files, "notes": notes}


def _migrate_version_1_row_notes(audit: SavedAudit) -> None:
    """Convert the auditor's notes on rows from format version 1, so that each is stored under its source file and row
    number.

    That version keyed them by the stack's length and by the row's number in the whole stack.
    """
    people = audit.notes.people
    if not isinstance(audit.source_files, InputFiles) or all(key.endswith(" ") for key in people):
        return
    with suppress(InputError):  # if the files cannot be read as saved, the notes stay as they are
        stack = audit.source_files.main_table(
            ReadingOptions.from_values(audit.options), CombiningOptions.from_values(audit.options)
        )
        for number, text in people.pop(f"{stack.file_and_sheet_key}{len(stack.table)}", {}).items():
            file, row = stack.file_and_row_of(number - 2)
            earlier = people.setdefault(file, {}).get(row, text)
            people[file][row] = "\n".join(dict.fromkeys([earlier, text]))


def _read_archive(archive: zipfile.ZipFile) -> list[SavedAudit]:
    if archive.getinfo(_INDEX).file_size > _MOST_INDEX_BYTES:
        raise InputError(say("The saved audit's choices and notes take more than 32 MB, which is the limit."))
    index = json.loads(archive.read(_INDEX))
    if index["format"] != _FORMAT:
        raise ValueError(index["format"])
    if _require_json_type(index["version"], int) > _VERSION or index["options_version"] > SETTINGS_VERSION:
        raise InputError(say("This audit was saved by a newer FairAudit. Update FairAudit to open it."))
    stored = [_migrate_audit_from_version_1(index)] if index["version"] == 1 else index["audits"]
    if not 0 < len(stored) <= MAX_AUDITS:
        raise ValueError(len(stored))
    members = {entry["member"]: archive.getinfo(entry["member"]) for one in stored for entry in one["files"]}
    _check_total_size(sum(member.file_size for member in members.values()))
    check_size(size=max(member.file_size for member in members.values()))
    contents = {name: archive.read(member) for name, member in members.items()}
    audits = [_parse_audit(contents, one) for one in stored]
    if index["version"] == 1:
        _migrate_version_1_row_notes(audits[0])
    return audits
