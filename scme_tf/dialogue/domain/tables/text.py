"""Reads CSV and its kin."""

import csv
import io
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice
from pathlib import Path

import chardet

from ..ontology import DomainError
from .sheet import MAX_TITLE_ROWS, Sheet, header_rank, title_notes

DELIMITERS = ",;\t|"
# Left out are those that plain ASCII can pass for, and Windows-1250, -1257 and -1258, which the
# few accents of an English table in Windows-1252 often pass for.
ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251",
    "koi8-r", "koi8-u", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "cp932", "euc_jis_2004",
    "cp949", "gb18030", "big5hkscs", "ascii",
)  # fmt: skip


def read_text(path: Path, slots: Sequence[str]) -> Sheet:
    data = path.read_bytes()
    guess = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    encoding = guess["encoding"] or "utf-8"
    file = io.TextIOWrapper(io.BytesIO(data), encoding)
    top = list(islice(file, MAX_TITLE_ROWS))
    delimiter, first, last, header = _find_header(top, slots)
    above = [number for number, line in enumerate(top[:first], 1) if line.strip(f"{delimiter} \n")]
    notes = title_notes("line", above)
    if not encoding.lower().startswith(("utf", "ascii")):
        line = next(filterfalse(bytes.isascii, io.BytesIO(data)), b"").decode(encoding).strip()
        notes.append(f"Read as {encoding}. If {line[:100]!r} looks wrong, save the file as UTF-8.")
    rows = _rows(chain(top[last:], file), delimiter, last)
    return Sheet("line", f"line {last}", header, rows, notes)


def _rows(lines: Iterable[str], delimiter: str, before: int) -> Generator[tuple[int, list[str]]]:
    lines = _unpadded(lines, delimiter)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = before + 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield start, row
            start = before + reader.line_num + 1
    except csv.Error as error:
        raise DomainError(f"line {start}: {error}; check the quotes from there") from None


def _unpadded(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """Drops spaces after a closing quote, which a strict reader refuses."""
    padded = re.compile(rf'(?<!")((?:"")*") +(?={re.escape(delimiter)}|$)')
    return (padded.sub(r"\1", line) if '" ' in line else line for line in lines)


def _find_header(lines: list[str], slots: Sequence[str]) -> tuple[str, int, int, list[str]]:
    """The first row that names the most slots: its delimiter, slice of `lines` and cells."""
    candidates = []
    for delimiter in DELIMITERS:
        reader, first = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
        try:
            for row in reader:
                rank = (*header_rank(row, slots), -reader.line_num, len(row))
                candidates.append((rank, (delimiter, first, reader.line_num, row)))
                first = reader.line_num
        except csv.Error:
            continue  # Under the wrong delimiter a cell can exceed the reader's size limit.
    if not candidates:
        raise DomainError("no header row")
    return max(candidates, key=lambda candidate: candidate[0])[1]
