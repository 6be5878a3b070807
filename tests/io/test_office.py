"""Word documents, workbooks and PDFs give what their programs show."""

import io
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlwt
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.io.forms import as_docx, as_ods, as_pdf, as_xlsx, as_zip, texts
from topicweft.cli.output import emit_table
from topicweft.errors import InputError
from topicweft.io import read_corpus


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(step):
    return f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>'


def rewritten(content, old, new):
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = {name.replace(old, new): archive.read(name) for name in archive.namelist()}
    return as_zip({name: part.replace(old.encode(), new.encode()) for name, part in parts.items()})


@pytest.mark.parametrize(
    ("middle", "shown"),
    [
        (f"<w:sdt><w:sdtContent><w:hyperlink>{run('very ')}</w:hyperlink></w:sdtContent></w:sdt>", "very "),
        (f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click ')}</w:sdtContent></w:sdt>", ""),
        (f"<w:hyperlink><w:moveFrom>{run('not ')}</w:moveFrom></w:hyperlink>", ""),
        (run("not ", "<w:vanish/>") + run("very ", '<w:vanish w:val="0"/>'), "very "),
        (run("not ", '<w:rStyle w:val="Secret"/>'), ""),
        (f"<w:r><w:ruby><w:rt>{run('かんじ')}</w:rt><w:rubyBase>{run('漢字 ')}</w:rubyBase></w:ruby></w:r>", "漢字 "),
        (run("very") + '<w:r><w:br w:type="page"/></w:r>', "very "),
        (run("not") + "<w:r><w:noBreakHyphen/></w:r>", "not-"),
        (field("begin") + run("IF x ") + field("separate") + run("very ") + field("end"), "very "),
    ],
)
def test_word_gives_the_text_that_it_shows(read, middle, shown):
    def edit(document):
        document.styles.add_style("Secret", WD_STYLE_TYPE.CHARACTER).font.hidden = True
        document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{run('It is ')}{middle}{run('good.')}</w:p>"))

    assert texts(read("a.docx", as_docx([], edit))) == [f"It is {shown}good."]


def test_footnotes_follow_the_body_unless_their_mark_was_deleted(read):
    def edit(document):
        marks = [f'<w:r><w:footnoteReference w:id="{number}"/></w:r>' for number in (1, 2)]
        body = f"<w:p {nsdecls('w')}>{run('The body.')}{marks[0]}<w:del>{marks[1]}</w:del></w:p>"
        document.element.body.insert(0, parse_xml(body))
        notes = "".join(f'<w:footnote w:id="{n}"><w:p>{run(f"Note {n} is here.")}</w:p></w:footnote>' for n in (1, 2))
        content = f"<w:footnotes {nsdecls('w')}>{notes}</w:footnotes>".encode()
        part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, content, document.part.package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)

    assert read("a.docx", as_docx(["The end."], edit))[0].sentences == ("The body.", "The end.", "Note 1 is here.")


@pytest.mark.parametrize(("old", "new"), [("document.xml", "document2.xml"), ("document.main", "template.main")])
def test_word_online_files_and_templates(read, old, new):
    assert texts(read("a.docx", rewritten(as_docx(["It opens."]), old, new))) == ["It opens."]


def test_slides_are_refused_by_name(read):
    with pytest.raises(InputError, match="pptx files cannot be read"):
        read("a.pptx", as_zip({"[Content_Types].xml": "", "ppt/presentation.xml": ""}))


@pytest.mark.parametrize("before", [b"\xef\xbb\xbf", b"\r\n", b"HTTP/1.1 200 OK\r\n\r\n", b"\0" * 2000])
def test_a_pdf_with_bytes_before_its_header(read, before):
    assert texts(read("a.pdf", before + as_pdf(["It opens."]))) == ["It opens."]


SHOPS = [["Survey"], ["shop", "text"], ["north", "Good."], ["", "Bad."], ["", "Fair."], ["south", "#NAME?"]]


def merged_xlsx():
    workbook, file = openpyxl.load_workbook(io.BytesIO(as_xlsx(Data=SHOPS))), io.BytesIO()
    for cells in "A1:B1", "A3:A4":
        workbook.active.merge_cells(cells)
    workbook.save(file)
    return file.getvalue()


def merged_xls():
    workbook, file = xlwt.Workbook(), io.BytesIO()
    sheet = workbook.add_sheet("Data", cell_overwrite_ok=True)
    for number, row in enumerate(SHOPS):
        for place, cell in enumerate(row):
            sheet.write(number, place, cell)
    sheet.write_merge(2, 3, 0, 0, "north")
    sheet.row(5).set_cell_error(1, "#NAME?")
    workbook.save(file)
    return file.getvalue()


def merged_ods():
    return rewritten(as_ods(SHOPS), "><text:p>north", ' table:number-rows-spanned="2"><text:p>north')


@pytest.mark.parametrize("save", [merged_xlsx, merged_xls, merged_ods])
def test_a_merged_cell_belongs_to_each_of_its_rows_and_an_error_is_empty(save):
    corpus = read_corpus(io.BytesIO(save()))
    assert texts(corpus) == ["Good.", "Bad.", "Fair.", ""]
    assert corpus.metadata["shop"].fillna("-").tolist() == ["north", "north", "-", "south"]


def test_text_like_an_escape_survives_a_workbook(tmp_path):
    cells = ["Call it _x0041_ now.", "Or _x0041_x0042_ then."]
    emit_table(pd.DataFrame({"text": cells}), tmp_path / "a.xlsx")
    assert texts(read_corpus(tmp_path / "a.xlsx")) == cells
    assert pd.read_excel(tmp_path / "a.xlsx", engine="calamine")["text"].tolist() == cells
    assert texts(read_corpus(io.BytesIO(as_xlsx(Data=[["text"], *zip(cells)])))) == cells
