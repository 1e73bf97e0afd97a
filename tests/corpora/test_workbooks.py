"""An Excel workbook gives what the same rows give in a CSV file, wherever a sheet is read."""

import csv
from datetime import date
from io import BytesIO, StringIO
from zipfile import ZipFile

import openpyxl
import pytest
from exports import FALL, OWN_LABELS, PAIRS, as_jsonl, as_table, pairs_of, texts, zipped
from notes import TIMEML, command, read, save

from tempre.cli import main
from tempre.corpora.common import workbooks
from tempre.errors import TempreError
from tempre.interchange.prediction_sheets import read_rows

HEADER = ["document", "source", "target", "relation"]


def workbook(formats=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cell, format in (formats or {}).items():
        book.worksheets[0][cell].number_format = format
    book.save(content := BytesIO())
    return content.getvalue()


def typed(text, keep=()):
    """The rows of a CSV file as Excel holds them, with numbers for digits."""
    rows = csv.reader(StringIO(text))
    return [[int(c) if c.isdecimal() and c not in keep else c for c in row] for row in rows]


def rows_of(tmp_path, content):
    told = []
    rows = list(read_rows(save(tmp_path, {"p.xlsx": content}) / "p.xlsx", told.append))
    return [row[1:5] for row in rows], " ".join(told)


def test_a_corpus_with_a_title_empty_rows_and_a_worksheet_for_each_split(tmp_path):
    files = as_table()
    header, *rows, last = typed(files["pairs.csv"], keep=["007"])
    train = [["Our pairs"], [], header, rows[0], [], *rows[1:]]
    content = workbook(
        Help=[["Fill in the relation"]], Train=train, test=[header[::-1], last[::-1]], more=[]
    )
    found = read(
        save(tmp_path / "a", texts() | {"a.xlsx": content}), "table", link_types=OWN_LABELS
    )
    clean = read(save(tmp_path / "b", files), "table", link_types=OWN_LABELS)
    assert (found.documents, pairs_of(found)) == (clean.documents, PAIRS)
    assert found.splits == {"train", "test"}
    (warning,) = found.loss_warnings()
    assert warning.startswith(
        "WARNING: worksheet without the columns of a sheet of pairs, not read: 1."
    )


def test_a_workbook_beside_a_csv_file_adds_notes_or_must_agree(tmp_path):
    files = as_table([FALL]) | {"guide.xlsx": workbook(a=[["Rules"]]), "empty.xlsx": workbook(a=[])}
    rows = typed(files["pairs.csv"])
    found = read(save(tmp_path, files | {"master.xlsx": workbook(a=rows)}), "table")
    assert (pairs_of(found), found.tally.link_types.total()) == (PAIRS[-1:], 1)
    other = {"n2.txt": FALL.text, "more.xlsx": workbook(a=[rows[0], ["n2", *rows[1][1:]]])}
    assert len(read(save(tmp_path, other), "table").documents) == 2
    rows[1][-1] = "after"
    with pytest.raises(
        TempreError, match=r"master\.xlsx, worksheet 1, row 2.*the same document id"
    ):
        read(save(tmp_path, {"master.xlsx": workbook(a=rows)}), "table")


def test_cells_are_read_as_they_are_shown(tmp_path):
    rows = [HEADER, [7, 1, 2.0, "None"], ["007", "NA", date(2031, 4, 5), "#REF!"], [7, 1.5, "'=a"]]
    assert rows_of(tmp_path, workbook({"A2": "000"}, a=rows))[0] == [
        ("007", "1", "2", "None"),
        ("007", "NA", "2031-04-05", "#N/A"),
        ("7", "1.5", "=a", ""),
    ]


def test_a_formula_is_its_result_and_never_seems_empty_without_one(tmp_path):
    content = workbook(a=[HEADER, ["n", "a", "b", '="before"'], ["n", "a", "c", '=""']])
    assert [row[3] for row in rows_of(tmp_path, content)[0]] == ['="before"', '=""']
    with ZipFile(BytesIO(content)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    name = "xl/worksheets/sheet1.xml"
    start, _, rest = parts[name].partition('<c r="D2">')
    calculated = '<c r="D2" t="str"><f>"before"</f><v>before</v></c>'
    parts[name] = start + calculated + rest.partition("</c>")[2]
    assert [row[3] for row in rows_of(tmp_path, zipped(parts))[0]] == ["before", ""]


def test_several_worksheets_are_all_read_but_never_merged(tmp_path):
    first, second = [HEADER, ["n", "a", "b", "before"]], [HEADER, ["m", "a", "b", "after"]]
    rows, told = rows_of(tmp_path, workbook(a=first, notes=[["Ask Ben"]], b=second))
    assert rows == [("n", "a", "b", "before"), ("m", "a", "b", "after")]
    assert "worksheets that lack the columns of predictions, and are not read: 1" in told
    with pytest.raises(TempreError, match=r"worksheet 2, row 2: .* under .*worksheet 1, row 1"):
        rows_of(tmp_path, workbook(a=first, b=first))
    with pytest.raises(TempreError, match="worksheet 2, row 1: no column 'relation'"):
        rows_of(tmp_path, workbook(a=first, b=[[*HEADER[:3], "label"], second[1]]))


def test_a_filled_in_sheet_is_scored_enforced_and_taken_as_a_list(tmp_path, capsys):
    corpus = [str(save(tmp_path / "gold", as_jsonl())), "--format", "jsonl"]
    corpus += ["--link-types", "leads-to=before"]
    main(["pairs", *corpus, "--gold", "-o", str(tmp_path / "pairs.csv")])
    header, *rows = typed((tmp_path / "pairs.csv").read_text())
    rows = [[*row[:3], row[-1], *row[4:]] for row in rows]
    filled = save(tmp_path, {"p.XLSX": workbook(a=[header, *rows])}) / "p.XLSX"
    found = command(capsys, "score", filled, "--corpus", *corpus)
    assert (rows[0][0], found["systems"]["predictions"]["f1"]) == (7, 1)
    found = command(capsys, "corpus", *corpus, "--pairs", "listed", "--pair-list", filled)
    assert (found["pairs_to_ask"], found["reach"][0]["ceiling"]) == (6, 1)
    with (tmp_path / "p.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    for given, output in (filled, "a.csv"), (tmp_path / "p.csv", "b.csv"):
        main(["enforce", str(given), "--method", "ilp", "-o", str(tmp_path / output)])
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()
    with pytest.raises(SystemExit, match=r"give a name that ends in \.csv"):
        main(["pairs", *corpus, "-o", str(tmp_path / "pairs.xlsx")])


@pytest.mark.parametrize(
    ("format", "files", "row"),
    [
        ("table", as_table([FALL]), ["ward-2", "fall", "señor's X-ray", "before"]),
        ("timeml", {"a.tml": TIMEML}, ["a", "e1", "e2", "after"]),
    ],
)
def test_predictions_for_formats_with_rows_of_their_own(tmp_path, capsys, format, files, row):
    path = save(tmp_path, {"p.xlsx": workbook(a=[HEADER, row])}) / "p.xlsx"
    gold = save(tmp_path / "gold", files)
    found = command(capsys, "score", path, "--corpus", gold, "--format", format)
    assert found["systems"]["predictions"]["precision"] == 1


def test_a_damaged_or_oversized_workbook_is_named(tmp_path, monkeypatch):
    content = workbook(a=[HEADER, ["n", "a", "b", "before"]])
    for damaged in b"", b"document,source", content[:-40], zipped({"a": ""}):
        with pytest.raises(TempreError, match=r"p\.xlsx: not an Excel workbook, or a damaged"):
            rows_of(tmp_path, damaged)
    with pytest.raises(TempreError, match="over the limit of 10,000,000 cells"):
        rows_of(tmp_path, workbook(a=[HEADER, *[[]] * 700, {"XFD": "stray"}]))
    for limit in "MOST_ROWS", "MOST_UNPACKED_BYTES":
        monkeypatch.setattr(workbooks, limit, 1)
        with pytest.raises(TempreError, match=r"p\.xlsx: .*over the limit"):
            rows_of(tmp_path, content)
