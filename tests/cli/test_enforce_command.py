import csv
import json
from functools import partial

import pandas as pd
import pytest
from brute import check_intervals, check_points
from notes import I2B2_LINKS, TIMEML, anafora, command, gold_file, i2b2, save

from tempre.cli import main
from tempre.corpora.common import files
from tempre.enforce import enforce
from tempre.errors import TempreError
from tempre.interchange import prediction_sheets

HEADER = "document,source,target,relation"
CHAIN = ["d,cough,x-ray,before", "d,x-ray,biopsy,is_included", "d,cough,biopsy,before"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(content, *options):
        content = "\n".join(content) if isinstance(content, list) else content
        (tmp_path / "in.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        main(["enforce", "in.csv", "-o", "out.csv", *options])
        with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
            return [",".join(row[:4]) for row in csv.reader(file)][1:]

    return run


def ring(size):
    return [f"d,m{n},m{(n + 1) % size},before" for n in range(size)]


@pytest.mark.parametrize("solver", ["cp-sat", "gurobi"])
@pytest.mark.parametrize(
    ("lines", "pairs", "kept"),
    [
        (CHAIN, 3, {"ilp": 3, "timeline": 3}),
        (ring(3), 3, {"unique": 3, "ilp": 2, "timeline": 2}),
        (ring(4), 4, {"ilp": 4, "timeline": 3}),
        (ring(50), 50, {"ilp": 50, "timeline": 49}),
        (["d,b,a,after", "d,a,b,before", "d,c,d,includes", "d,d,c,is_included"], 2, {"ilp": 2}),
        ([*CHAIN, "d,cough,biopsy,after", "d,biopsy,z,before", "d,x-ray,z,"], 5, {"timeline": 4}),
        (["05,1.0,1,after", "05,1,NA,after", "5,NA,null,before"], 3, {"ilp": 3, "timeline": 3}),
    ],
)
def test_pairs_that_keep_a_predicted_relation(run, lines, pairs, kept, solver):
    for method, count in kept.items():
        out = run([HEADER, *lines], "--method", method, "--solver", solver)
        assert (len(out), len({*out} & {*lines})) == (pairs, count)
        first = list(dict.fromkeys(line.rpartition(",")[0] for line in lines))
        assert out[0].startswith(first[0])
        if method == "timeline":
            names = dict.fromkeys(["document", "source", "target"], str)
            check_intervals(pd.read_csv("out.csv", dtype=names, keep_default_na=False))


@pytest.mark.parametrize("spell", [str, lambda p: f'"{p}"'.replace(".", ","), "{:.0%}".format])
def test_a_lower_score_wins_where_the_others_need_it(run, spell):
    said = {"d,a,b,before": 0.8, "d,b,c,before": 0.7, "d,a,c,after": 0.6, "d,c,a,after": 0.1}
    lines = [f"{HEADER},score", *(f"{line},{spell(p)}" for line, p in said.items()), "d,x,y,"]
    out = run(lines, "--solves", "solves.csv")
    assert out[:3] == ["d,a,b,before", "d,b,c,before", "d,a,c,before"]
    (solve,) = pd.read_csv("solves.csv").itertuples()
    assert (solve.status, solve.objective, solve.gap) == ("optimal", pytest.approx(1.6), 0)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace(",", ";").replace("\n", "\r\n") + "\r\n;;;\r\n",
        lambda text: text.replace(",", "\t").replace("\n", "\r"),
        lambda text: "sep=|\n" + text.replace(",", "|"),
        lambda text: 'Our "best" run, by document\n,,,\n' + text.replace("\n", "\n\n"),
        lambda text: text.replace(",", " , ").replace("is_included", "Is Included"),
        lambda text: text.replace(HEADER, HEADER.title()).replace("before", "BEFORE"),
        lambda text: "\n".join(
            ",".join(f'"{c}"' for c in r.split(",")[::-1]) for r in text.split("\n")
        ),
        lambda text: f"\ufeff{text}\n\ufeff{text}",
        lambda text: text.replace("\n", ",,\n"),
        lambda text: '"checked\nby",' + text.replace("\n", '\n"not\nyet",'),
        lambda text: text.replace("\n", ",\n").replace("relation,", "relation,score") + ",",
    ],
)
def test_files_as_people_save_them(run, save):
    assert run(save("\n".join([HEADER, *CHAIN]))) == CHAIN


OVERLAPS = {"includes", "is_included", "simultaneous"}


@pytest.mark.parametrize(
    ("cell", "options", "allowed"),
    [
        ("OVERLAP", [], OVERLAPS),
        ("CONTAINS", [], {"includes"}),
        ("Contained by", [], {"is_included"}),
        ("BEGINS-ON", [], {"after"}),
        ("BEFORE_OVERLAP", [], {"before"}),
        ("ENDED_BY", ["--format", "i2b2"], {"before"}),
        ("ENDED_BY", ["--format", "timeml"], {"includes"}),
        ("['before' 'includes']", [], {"before", "includes"}),
        ("overlap contains", [], {"includes"}),
        ("VAGUE", [], {"vague"}),
        ("NONE", [], {"before", "after", *OVERLAPS}),
    ],
)
def test_the_names_that_systems_write(run, cell, options, allowed):
    out = run([HEADER, *(f"d{n},a,b,{cell}" for n in range(40))], *options)
    assert {line.split(",")[3] for line in out} == allowed


@pytest.mark.parametrize("score", ["", "0.5"])
def test_an_overlap_becomes_the_relation_that_the_others_need(run, score):
    lines = ["d,a,b,CONTAINS", "d,b,c,CONTAINS", "d,c,a,OVERLAP"]
    out = run([f"{HEADER},score", *(f"{line},{score}" for line in lines)])
    assert out == ["d,a,b,includes", "d,b,c,includes", "d,c,a,is_included"]


RECORDS = [{"document": 1, "source": a, "target": b, "relations": [t]} for a, b, t in I2B2_LINKS]
I2B2, THYME, NEWS = {"1.xml": i2b2()}, {gold_file("n"): anafora()}, {"a.tml": TIMEML}


@pytest.mark.parametrize(
    ("files", "corpus", "format"),
    [
        ({"p.csv": "\n".join([HEADER, *(",".join(["1", *x]) for x in I2B2_LINKS)])}, I2B2, "i2b2"),
        ({"p.jsonl": "\n".join(map(json.dumps, RECORDS))}, I2B2, "i2b2"),
        ({"p.parquet": pd.DataFrame(RECORDS).to_parquet()}, I2B2, "i2b2"),
        ({"own/1.xml": i2b2()}, I2B2, "i2b2"),
        ({gold_file("n", "own/"): anafora()}, THYME, "anafora"),
        ({"a.tml": TIMEML}, NEWS, "timeml"),
        ({"p.tsv": "a\te1\tt1\tii\na\te1\te2\ta\na\tt0\te2\ta"}, NEWS, "timeml"),
    ],
)
def test_what_score_takes_is_enforced_and_scored_again(tmp_path, capsys, files, corpus, format):
    path, out = save(tmp_path, files) / next(iter(files)).split("/")[0], tmp_path / "out.csv"
    main(["enforce", str(path), "-o", str(out), "--format", format])
    for each in (path, out):
        options = ["--corpus", save(tmp_path / "gold", corpus), "--format", format]
        assert command(capsys, "score", each, *options)["systems"]["predictions"]["f1"] == 1


def test_a_corpus_needs_its_format_and_tells_what_it_drops(tmp_path, capsys):
    save(tmp_path, {"1.xml": i2b2(links=[*I2B2_LINKS, ("E0", "E9", "BEFORE")])})
    arguments = ["enforce", str(tmp_path / "1.xml"), "-o", str(tmp_path / "out.csv")]
    with pytest.raises(SystemExit, match=r"1\.xml: the format .* is not known.*--format"):
        main(arguments)
    main([*arguments, "--format", "i2b2"])
    assert "dropped on reading: link to a non-mention: 1" in capsys.readouterr().err


@pytest.mark.parametrize("row", ["d,b,FIÈVRE,after", "d,b,fie\u0300vre,after", "D,b,c,after"])
def test_another_spelling_of_an_id_is_kept_apart_with_a_warning(run, capsys, row):
    assert run([HEADER, "d,fièvre,b,before", row]) == ["d,fièvre,b,before", row]
    assert "in.csv, line 3: an id differs from an earlier one only in" in capsys.readouterr().err


def test_a_link_list_names_the_line_of_a_fault(run):
    with pytest.raises(SystemExit, match="line 3: unknown relation"):
        run(["d e1 e2 b", "", "d e2 e3 x"], "--format", "timeml")


def test_what_is_not_read_is_named(run, capsys):
    run(["Title", f",{HEADER},confidence", "0,d,a,b,before,0.4"])
    told = capsys.readouterr().err
    assert "above the header that are not read: 1" in told
    assert "columns that are not read: number 1, 'confidence'" in told
    assert "out.csv: 1 pair in 1 document, all proven optimal" in told
    with pytest.warns(UserWarning, match="columns that are not read: 'confidence'"):
        enforce([{"document": "d", "source": 1, "target": 2, "relation": "after", "confidence": 1}])


def test_a_private_output_stays_private(run, tmp_path):
    (tmp_path / "out.csv").touch(0o600)
    assert run([HEADER, *CHAIN]) == CHAIN
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600


def test_formulas_stay_text_and_the_output_reads_back(run, tmp_path):
    out = run([HEADER, "=1+1,@a,-1,before", "=1+1,-1,+ve é,before"], "--method", "timeline")
    assert out == ["'=1+1,'@a,-1,before", "'=1+1,-1,'+ve é,before"]
    assert run((tmp_path / "out.csv").read_bytes()) == out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            [f"{HEADER},remark", "", 'd,a,c,before,"x\ny"', "d,a,b,aftr"],
            "line 5: unknown relation 'aftr'.*after,",
        ),
        ([HEADER, "d,a,b,ENDED_BY"], "line 2: .*before in i2b2 and includes in timeml.*--format"),
        ([HEADER, "d,rash,rash,before"], "line 2: the mention 'rash' is paired with itself"),
        (["Title", "document,target,relation", "d,a,before"], "line 2: no column 'source'"),
        (CHAIN, "line 1: no column 'document' or 'source' or"),
        ([f"{HEADER},Source"], "line 1: the column 'source' is there twice"),
        ([HEADER, "d,a,before"], "line 2: the row has 3 cells under a header of 4"),
        (
            [f"{HEADER},score", "d,a,b,before,0,9"],
            "line 2: the row has 6 cells under a header of 5",
        ),
        (
            [f"{HEADER},score,", "d,a,b,before,0,9"],
            "line 2: the row has 6 cells under a header of 5",
        ),
        ([HEADER, "d,a,b,before", '",b,c,before', '",c,a,before'], "line 3: a cell runs over"),
        ([HEADER, "d,a,b,before", ",b,c,before"], "line 3: the document is empty"),
        ([HEADER, 'd,"a,b,before', *CHAIN], "line 2: not CSV"),
        ([f"{HEADER},score", "d,a,b,before,-0.1"], "line 2: the score '-0.1' is not a number from"),
        ([f"{HEADER},score", "d,a,b,before,nan"], "line 2: the score 'nan'"),
        ([f"{HEADER},score", 'd,a,b,before,"1,250"'], "line 2: the comma in the score"),
        ([f"{HEADER},score", "d,a,b,before,", "d,b,c,after,1"], "line 2: no score, though"),
        (f"{HEADER}\nd,fièvre,b,before".encode("cp1252"), "line 2: the text is not UTF-8"),
        (
            f"\ufeff{HEADER}\r{CHAIN[0]}\r".encode() + b"\xe9,a,b,before",
            "line 3: the text is not UTF-8",
        ),
        ("", "no header"),
        (HEADER, "no rows"),
    ],
)
def test_a_bad_file_names_its_line_and_leaves_no_output(run, tmp_path, content, message):
    with pytest.raises(SystemExit, match=f"tempre: error: in.csv.*{message}"):
        run(content)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "in.csv"], "in.csv is named twice"),
        (["--solves", "out.csv"], "out.csv is named twice"),
        (["-o", "no/out.csv"], "its folder is missing"),
        (["-o", "."], "not a plain file"),
        (["--method", "timelines"], "did you mean 'timeline'"),
        (["--time-limit", "0"], "time_limit: .*greater than 0"),
    ],
)
def test_bad_options(run, options, message):
    with pytest.raises(SystemExit, match=message):
        run([HEADER, *CHAIN], *options)


def test_start_points_have_three_relations_and_no_finishes(run):
    lines = [HEADER, *ring(4), "d,m0,x,overlap", *(f"d,x,y{n}," for n in range(20))]
    out = run(lines, "--scheme", "start-points", "--method", "timeline")
    assert (len({*out} & {*lines}), out[4]) == (3, "d,m0,x,simultaneous")
    check_points(pd.read_csv("out.csv"))
    with pytest.raises(SystemExit, match="line 3: 'is_included' cannot hold between start points"):
        run([HEADER, *CHAIN], "--scheme", "start-points")


def test_a_corpus_brings_its_own_scheme(tmp_path):
    mentions = [{"m_id": str(n), "tokens_ids": [n]} for n in range(3)]
    pairs = [{"_firstId": a, "_secondId": b, "_relation": "before"} for a, b in ("01", "12", "20")]
    content = {"tokens": ["came", "saw", "won"], "allMentions": mentions, "allPairs": pairs}
    save(tmp_path, {"news/a.json": json.dumps(content)})
    out = tmp_path / "out.csv"
    arguments = ["enforce", str(tmp_path / "news"), "-o", str(out), "--method", "timeline"]
    main([*arguments, "--format", "omnitemp"])
    check_points(pd.read_csv(out))
    main([*arguments, "--format", "omnitemp", "--scheme", "intervals"])
    check_intervals(pd.read_csv(out))


def test_a_corpus_in_json_is_read_only_with_its_format(tmp_path):
    mentions = [{"m_id": str(n), "tokens_ids": [n]} for n in range(2)]
    pairs = [{"_firstId": "0", "_secondId": "1", "_relation": "before"}]
    content = {"tokens": ["came", "saw"], "allMentions": mentions, "allPairs": pairs}
    for indent in (None, 2):
        save(tmp_path, {"a.json": json.dumps(content, indent=indent)})
        arguments = ["enforce", str(tmp_path / "a.json"), "-o", str(tmp_path / "out.csv")]
        with pytest.raises(SystemExit, match=r"a\.json: .*not JSON Lines.*omnitemp.*--format"):
            main(arguments)
        main([*arguments, "--format", "omnitemp"])
        assert pd.read_csv(tmp_path / "out.csv").relation.tolist() == ["before"]


@pytest.mark.parametrize("format", ["i2b2", "labelstudio", "omnitemp", "uima"])
def test_rows_in_a_json_file_are_rows_whatever_words_they_hold(tmp_path, format):
    row = {"Document": "allPairs", "source": "a", "target": "b", "relation": "after"}
    save(tmp_path, {"p.json": json.dumps(row | {"annotations": 1})})
    main(["enforce", str(tmp_path / "p.json"), "-o", str(tmp_path / "out.csv"), "--format", format])
    assert pd.read_csv(tmp_path / "out.csv").document.tolist() == ["allPairs"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Source: our second run", "d\te1\te2\tb"],
        ["My run", "Target;Relation;Source;Document", "e2;b;e1;d"],
    ],
)
def test_only_a_header_tells_a_sheet_from_a_link_list(run, lines):
    assert run(lines, "--format", "timeml") == ["d,e1,e2,before"]


def test_an_oversized_file_is_refused(run, monkeypatch):
    monkeypatch.setattr(prediction_sheets, "MAX_BYTES", 50)
    with pytest.raises(SystemExit, match="over the limit"):
        run([HEADER, *CHAIN])


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl", "parquet"])
def test_every_kind_of_file_has_the_same_limit_of_rows(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(files, "MAX_ROWS", 3)
    table = pd.DataFrame({"document": "d", "source": [*"abcd"], "target": "e", "relation": "after"})
    file, output = tmp_path / f"in.{ending}", tmp_path / "out.csv"
    write = {
        "csv": pd.DataFrame.to_csv,
        "xlsx": pd.DataFrame.to_excel,
        "jsonl": partial(pd.DataFrame.to_json, orient="records", lines=True),
        "parquet": pd.DataFrame.to_parquet,
    }[ending]
    write(table.head(3), file, index=False)
    main(["enforce", str(file), "-o", str(output)])
    assert len(pd.read_csv(output)) == 3
    write(table, file, index=False)
    with pytest.raises(SystemExit, match="over the limit of 3 rows"):
        main(["enforce", str(file), "-o", str(output)])


def test_the_python_function_takes_a_frame_or_records():
    records = [
        {"document": 1, "source": 1, "target": "=b", "relation": "Before"},
        {"document": 1, "source": 2, "target": 1, "relation": None},
    ]
    for given in (records, iter(records), pd.DataFrame(records)):
        enforced = enforce(given, "timeline")
        assert enforced.pairs.iloc[0, :4].tolist() == ["1", "1", "=b", "before"]
        assert enforced.solves.objective.tolist() == [1.2]
    assert enforce([]).pairs.empty
    ended = enforce([records[0] | {"relation": "ENDED_BY"}], format="timeml")
    assert ended.pairs.relation.tolist() == ["includes"]
    with pytest.raises(TempreError, match="row 1: the target is empty"):
        enforce([records[0], {"document": 1, "source": 2}])


@pytest.mark.parametrize("targets", [[2.0, 3.0, 1.0], ["2 ", " 3", "1"]])
def test_a_frame_names_each_mention_as_a_file_would(targets):
    cycle = {"document": "d", "source": [1, 2, 3], "target": targets, "relation": "before"}
    pairs = enforce(pd.DataFrame(cycle)).pairs
    assert pairs.target.tolist() == ["2", "3", "1"]
    assert (pairs.relation == "before").sum() == 2


@pytest.mark.parametrize("given", ["in.csv", None, {"document": ["d"]}, [("d", 1, 2, "after")]])
def test_the_python_function_says_what_it_takes(given):
    with pytest.raises(TempreError, match="give a DataFrame, or a dict for each row"):
        enforce(given)
