"""One small invented corpus, and ways to save it."""

import csv
import io
import tarfile
import zipfile
from xml.sax.saxutils import escape

import docx
import openpyxl
import xlwt

from topicweft.corpus import Corpus, Document

SENTENCES = [
    ("The jardin privé is quiet, green and small.", "It costs €5; children go free."),
    ('They call it "the shed".', "Nobody knows why."),
    (),
    ("Parking is hard | buses are rare.",),
    ("The kettle leaks.", "We asked twice.", "Nothing happened!"),
]
TEXTS = [" ".join(sentences) for sentences in SENTENCES]
CORPUS = Corpus(Document(str(number), sentences) for number, sentences in enumerate(SENTENCES))
ROWS = [["id", "stars", "text"], *([number, 5 - number, text] for number, text in enumerate(TEXTS))]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
FILES = {f"{number}.txt": text.encode() for number, text in enumerate(TEXTS)}


def texts(corpus):
    return [document.text for document in corpus]


def as_csv(rows=ROWS, **dialect):
    file = io.StringIO(newline="")
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def as_xlsx(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def as_zip(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def as_tar(files):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


def as_xls(rows):
    workbook, file = xlwt.Workbook(), io.BytesIO()
    sheet = workbook.add_sheet("Data")
    for number, row in enumerate(rows):
        for place, cell in enumerate(row):
            sheet.write(number, place, cell)
    workbook.save(file)
    return file.getvalue()


def as_ods(rows, times=1):
    """Each row stands `times` times. Empty cells fill the sheet to its edges, as LibreOffice writes them."""

    def cell(value):
        kind = (
            'office:value-type="string"'
            if isinstance(value, str)
            else f'office:value-type="float" office:value="{value}"'
        )
        return f"<table:table-cell {kind}><text:p>{escape(str(value))}</text:p></table:table-cell>"

    def row(cells, times):
        padding = '<table:table-cell table:number-columns-repeated="1000"/>'
        content = "".join(map(cell, cells)) + padding
        return f'<table:table-row table:number-rows-repeated="{times}">{content}</table:table-row>'

    table = (
        f'<table:table table:name="Data">{"".join(row(cells, times) for cells in rows)}{row([], 10**6)}</table:table>'
    )
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    return as_zip(parts | {"content.xml": f"<office:spreadsheet>{table}</office:spreadsheet>"})


def as_docx(paragraphs, edit=lambda document: None):
    document, file = docx.Document(), io.BytesIO()
    for text in paragraphs:
        document.add_paragraph(text)
    edit(document)
    document.save(file)
    return file.getvalue()


def as_pdf(pages):
    """A line of text on each page. PDFium rebuilds the table of offsets that is left out."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for text in pages:
        content = f"BT /F 9 Tf 20 700 Td ({text}) Tj ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>stream\n{content}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode("cp1252")
