"""One small invented corpus, and ways to save it."""

import csv
import io
import tarfile
import zipfile

import openpyxl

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
