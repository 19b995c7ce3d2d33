"""XLSX files made in memory."""

import io
import zipfile

import openpyxl


def workbook(*rows, merged=(), formats=None, edit=lambda xml: xml, part="sheet1"):
    """`edit` changes the XML of one part, to give what openpyxl would not write."""
    book = openpyxl.Workbook()
    for cells in rows:
        book.active.append(cells)
    for cells in merged:
        book.active.merge_cells(cells)
    for cell, number_format in (formats or {}).items():
        book.active[cell].number_format = number_format
    book.save(plain := io.BytesIO())
    edited = io.BytesIO()
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, edit(source.read(name)) if part in name else source.read(name))
    return edited.getvalue()
