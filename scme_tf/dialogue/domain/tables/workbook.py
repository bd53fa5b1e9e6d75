"""Reads a sheet of an Excel workbook."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ...acts import normalise
from ..ontology import MAX_FILE_BYTES, DomainError
from .sheet import MAX_TITLE_ROWS, Sheet, as_text, header_rank, listed, title_notes

_DAMAGE = (CalamineError, BadZipFile, zlib.error, RuntimeError, EOFError, OSError)
# A program that writes a formula leaves its value to the next spreadsheet that opens the file.
_UNCALCULATED = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_workbook(path: Path, name: str, slots: Sequence[str]) -> Sheet:
    """Reads the first sheet with the columns. One called `name` comes first, hidden ones last."""
    try:
        notes = _check_archive(path)
        with CalamineWorkbook.from_path(path) as book:
            order = sorted(
                book.sheets_metadata,
                key=lambda about: (
                    normalise(about.name) != normalise(name),
                    about.visible != SheetVisibleEnum.Visible,
                ),
            )
            found = []
            for about in order:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
                for number, row in islice(_rows(sheet), MAX_TITLE_ROWS):
                    found.append((header_rank(row, slots), sheet, number, row))
                if any(rank[0] == len(slots) for rank, *_ in found):
                    break
    except _DAMAGE as error:
        raise DomainError(f"cannot be read as a workbook ({error})") from None
    if not found:
        raise DomainError("no header row")
    _, sheet, at, header = max(found, key=lambda candidate: candidate[0])
    if others := [about.name for about in order if about.name != sheet.name]:
        notes.append(f"Read the sheet {sheet.name!r}, and not {listed(others)}.")
    notes += title_notes("row", [n for _, own, n, _ in found if own is sheet and n < at])
    below = ((number, row) for number, row in _rows(sheet, header_row=at) if number > at)
    return Sheet("row", f"row {at} of {sheet.name!r}", header, below, notes)


def _check_archive(path: Path) -> list[str]:
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_FILE_BYTES:
            raise DomainError(f"unpacks to more than the limit of {MAX_FILE_BYTES // 10**6} MB")
        sheets = (archive.read(part) for part in archive.namelist() if "worksheets/" in part)
        if any(b"</f>" in sheet and _UNCALCULATED.search(sheet) for sheet in sheets):
            return ["Formulas without a value count as empty: save the file in a spreadsheet."]
    return []


def _rows(sheet: CalamineSheet, header_row: int | None = None) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty. Below the header, a cell merged downwards fills its rows."""
    if sheet.start is None:
        return
    left = sheet.start[1]
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        if header_row is not None and top >= header_row and 0 <= column - left < sheet.width:
            merged.setdefault(top, []).append((column - left, bottom))
    filling: dict[int, tuple[str, int]] = {}
    for at, cells in enumerate(sheet.iter_rows()):
        if cells.count("") == len(cells):
            continue
        row = list(map(_as_shown, cells))
        filling |= {column: (row[column], bottom) for column, bottom in merged.get(at, ())}
        for column, (text, bottom) in filling.items():
            if at <= bottom:
                row[column] = text
        yield at + 1, row


def _as_shown(cell: Any) -> str:
    """A spreadsheet shows 15 digits, so that 0.1 + 0.2 is 0.3."""
    return as_text(float(f"{cell:.15g}") if isinstance(cell, float) else cell)
