"""One sheet of an .xlsx workbook as CSV text, which the tabular formats then parse."""

import csv
import io
import os
import re
import sys
import zipfile
import zlib

from helly_solver.formats.files import MAX_BYTES, MIN_EXPANSION_LIMIT
from helly_solver.runtime.errors import ChildDiedError, InputError, format_value
from helly_solver.runtime.processes import call_in_child

MAX_COMPRESSION_RATIO = 100
MIN_MEMORY_LIMIT = 512 << 20  # bytes
MEMORY_PER_FILE_BYTE = 200
FORMULA_WITHOUT_VALUE = re.compile(rb"(</f>|<f [^<>]*+>(?<=/>))(</c>|<v ?/>|<v></v>)")


def convert_workbook(data: bytes, sheet_name: object) -> str:
    """Return the sheet with this name, or the only visible sheet that is not empty.

    calamine cannot be cancelled, and allocates the full rectangle between any two cells, so it runs in a child process
    with limited memory.
    """
    try:
        return call_in_child(None, _convert_in_child, data, None if sheet_name is None else str(sheet_name))
    except (ChildDiedError, MemoryError):
        raise InputError("too large: the sheet needs too much memory for a file of this size; save it as CSV") from None


def _convert_in_child(data: bytes, sheet_name: str | None) -> str:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # Rust prints a message before it aborts
    _limit_memory(MIN_MEMORY_LIMIT + MEMORY_PER_FILE_BYTE * len(data))
    size_limit = min(MAX_BYTES, max(MIN_EXPANSION_LIMIT, MAX_COMPRESSION_RATIO * len(data)))
    try:
        _validate_archive(data, size_limit)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if sheet_name is None:
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            names = [name for name in names if workbook.get_sheet_by_name(name).height] if len(names) > 1 else names
        else:  # Excel ignores letter case in the names of sheets
            names = [sheet.name for sheet in sheets if sheet.name.lower() == sheet_name.lower()]
        if len(names) != 1:
            cause = (
                f"{len(names)} sheets have data" if sheet_name is None else f"no sheet is {format_value(sheet_name)}"
            )
            raise InputError(f"{cause}: give --sheet, one of {', '.join(format_value(s.name) for s in sheets[:10])}")
        sheet = workbook.get_sheet_by_name(names[0])
        rows = [list(map(_format_cell, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
        merged_ranges = sheet.merged_cell_ranges or ()
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise InputError(f"not a readable .xlsx workbook: {format_value(str(error))}") from None
    for (top, left), (bottom, right) in merged_ranges:
        if top < len(rows) and left < len(rows[top]) and len(rows[top][left]) == 1:  # a label, and not a title
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    for row in rows:
        writer.writerow(row)
        if output.tell() > size_limit:
            raise MemoryError
    return output.getvalue()


def _validate_archive(data: bytes, size_limit: int) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if not any(member.filename.lower() == "xl/workbook.xml" for member in members):
            raise InputError("this zip archive is not an .xlsx workbook: extract the file to read, or save it as .xlsx")
        if sum(member.file_size for member in members) > size_limit:
            raise InputError(f"too large: the workbook expands over {MAX_COMPRESSION_RATIO} times; save it as CSV")
        for member in members:
            content = archive.read(member) if member.filename.startswith("xl/worksheets/") else b""
            # A string result is empty if its formula returned "", and any other only if it was never calculated.
            for match in FORMULA_WITHOUT_VALUE.finditer(content):
                if b't="str"' not in content[content.rfind(b"<c ", 0, match.start()) : match.start()]:
                    raise InputError(
                        "a formula has no saved value: open and save the workbook in a spreadsheet program"
                    )


def _format_cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(getattr(value, "value", value)).replace("\r\n", "\n").replace("\r", "\n")  # an error has a `value`


def _limit_memory(extra_bytes: int) -> None:
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm") as statm:
            limit = int(statm.read().split()[0]) * resource.getpagesize() + extra_bytes
        current_limit, hard_limit = resource.getrlimit(resource.RLIMIT_AS)
        if current_limit == resource.RLIM_INFINITY or limit < current_limit:
            resource.setrlimit(resource.RLIMIT_AS, (limit, hard_limit))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
