"""A lab's own annotations from INCEpTION, Label Studio or a spreadsheet, and their traps."""

import json
import random
from unicodedata import normalize

import pytest
from exports import (
    FALL,
    FEVER,
    NOTES,
    OWN_LABELS,
    PAIRS,
    WRITERS,
    Note,
    as_table,
    cas_of,
    pairs_of,
    project,
    results,
    task,
    texts,
    type_system,
    xmi_files,
    zipped,
)
from notes import command, read, save

import tempre
from tempre.config import Dataset
from tempre.corpora import digest_corpus
from tempre.corpora.common import files as corpus
from tempre.corpora.uima import archives, cas
from tempre.errors import TempreError

TURNED = FALL._replace(links=[("e2", "BEFORE", "e1")])
FALL_TURNED = [(*PAIRS[-1][:-1], "after")]


def own(path, format, **keys):
    return read(path, format, link_types=OWN_LABELS, **keys)


def refusal(path, format, **keys):
    with pytest.raises(TempreError) as error:
        own(path, format, **keys)
    message = str(error.value).replace(str(path), "")
    assert not any(word in message.lower() for word in ("fièvre", "rash", "señor", "monday"))
    return message


@pytest.mark.parametrize("format", WRITERS)
def test_one_corpus_saved_in_five_ways_gives_the_same_pairs(tmp_path, format):
    found = own(save(tmp_path, WRITERS[format]()), format)
    assert pairs_of(found) == PAIRS
    assert [each.text for each in found.documents] == [each.text for each in NOTES]
    for document, written in zip(found.documents, NOTES, strict=True):
        assert [each[:2] for each in document.mentions] == list(written.spans.values())
    assert (found.tally.dropped, found.loss_warnings()) == ({}, [])


def random_note(id, chance):
    text, spans = "", {}
    for number in range(chance.randint(2, 8)):
        text += "".join(chance.choices([" ", "\r\n", "\n", " 🙂 ", ", é ", "\t", " & "], k=2))
        words = chance.choice(["ache", "ache", "𠮷x", "né", "e\u0301t", "-3 days", "a\r\nb"])
        spans[f"{chance.choice('et')}{number}"] = len(text), len(text) + len(words)
        text += words
    ids, labels = chance.sample(list(spans), len(spans)), ["BEFORE", "Contains", "Leads to"]
    return Note(id, text, spans, [(id, chance.choice(labels), ids[0]) for id in ids[1:]])


def test_random_corpora_give_the_same_pairs_in_five_ways(tmp_path):
    chance = random.Random(0)
    notes = [random_note(f"n{number:02}", chance) for number in range(25)]
    found = [pairs_of(own(save(tmp_path / f, write(notes)), f)) for f, write in WRITERS.items()]
    assert len(found[0]) == sum(len(each.links) for each in notes)
    assert found[1:] == found[:-1]


@pytest.mark.parametrize("format", ["labelstudio", "table", "uima"])
def test_predictions_may_come_as_the_corpus_does(tmp_path, capsys, format):
    gold = save(tmp_path / "gold", WRITERS[format]())
    name, content = next(iter(WRITERS[format]([FEVER, TURNED]).items()))
    options = ["--corpus", gold, "--format", format, "--link-types", "leads-to=before"]
    found = command(capsys, "score", save(tmp_path, {name: content}) / name, *options)
    assert found["systems"]["predictions"]["f1"] == pytest.approx(5 / 6)


def uima_layouts():
    in_json = {f"annotation/{n.id}.txt/anna.json": cas_of(n).to_json() for n in NOTES}
    of_webanno = {
        f"/curation/{n.id}.txt/webanno12export.zip": zipped(xmi_files(n, "CURATION_USER"))
        for n in NOTES
    }
    unpacked = {}
    for each in NOTES:
        for name, content in xmi_files(each, "anna").items():
            unpacked[f"Ward/annotation/{each.id}.txt/anna/{name}"] = content
    return {
        "an archive a document": {f"{n.id}.zip": zipped(xmi_files(n, "admin")) for n in NOTES},
        "loose XMI": xmi_files(FEVER, "annotation/train/a") | xmi_files(FALL, "annotation/train/b"),
        "loose JSON": {f"{n.id}.json": "\ufeff" + cas_of(n).to_json() for n in NOTES},
        "link features": {
            **xmi_files(FEVER, "a", layers=["order"]),
            "b.json": cas_of(FALL, ["order"]).to_json(),
        },
        "a comment": xmi_files(FEVER, "a", comment="the rash?") | xmi_files(FALL, "b"),
        "a project in JSON": {"ward.zip": zipped(in_json | {"__MACOSX/._a.json": b"\0"})},
        "WebAnno's project": {"ward.zip": zipped(of_webanno)},
        "an unpacked project": project({"INITIAL_CAS": NOTES, "anna": NOTES}),
        "with its archives unpacked": unpacked,
        "a name without an ending": {
            name.replace("007.txt", "007"): each for name, each in unpacked.items()
        },
    }


def test_uima_as_users_download_it(tmp_path):
    for name, files in uima_layouts().items():
        assert pairs_of(own(save(tmp_path / name, files), "uima")) == PAIRS, name
    assert pairs_of(own(tmp_path / "a comment/b.xmi", "uima")) == PAIRS[-1:]
    assert pairs_of(own(tmp_path / "an unpacked project/annotation", "uima")) == PAIRS
    assert own(tmp_path / "loose XMI", "uima").splits == {"train"}


def test_the_annotators_of_a_project_are_never_merged(tmp_path):
    unopened = FALL._replace(id="new")
    versions = {"CURATION_USER": [FEVER], "anna": NOTES, "Ben": [TURNED], "INITIAL_CAS": [unopened]}
    states = {
        "annotation_documents": [{"name": "ward-2.txt", "user": "Ben", "state": "INPROGRESS"}]
    }
    path = save(tmp_path, {"test.zip": zipped(project(versions, states))}) / "test.zip"
    assert "ward-2.txt: annotated by anna, ben, and not curated" in refusal(path, "uima")
    assert "annotators: [curation, anna]" in refusal(path, "uima")
    assert "nothing is annotated by 'bne'" in refusal(path, "uima", annotators=["bne", "anna"])

    found = own(path, "uima", annotators=["curation", "ben"], split="test")
    assert pairs_of(found) == PAIRS[:-1] + FALL_TURNED
    assert found.tally.noticed == {
        "other annotator's version of a note, not read": 2,
        "document that nobody annotated, not read": 1,
        "note whose annotation is not marked as finished": 1,
    }
    found = own(path, "uima", annotators="curation")
    assert found.tally.dropped == {"document that none of the 'annotators' annotated": 1}

    renamed = xmi_files(FALL, "fall-anna") | xmi_files(TURNED, "fall-ben")
    assert "the same document id" in refusal(save(tmp_path / "two", renamed), "uima")


def test_a_key_decides_between_layers_and_between_features(tmp_path):
    path = save(tmp_path, xmi_files(FALL, "a", layers=["TLink", "Cause", "order"], comment="after"))
    assert "Cause (1), Entity.order (1), TLink (1); name" in refusal(path, "uima")
    assert "link_layers: [TLink.FEATURE]" in refusal(path, "uima", link_layers="TLink")
    assert "'Link' in 'link_layers' is neither" in refusal(path, "uima", link_layers="Link")
    found = own(path, "uima", link_layers="webanno.custom.tlink.label")
    assert pairs_of(found) == PAIRS[-1:] == pairs_of(own(path, "uima", link_layers="Entity.order"))
    assert found.tally.noticed["link of the layer Cause, not read"] == 1
    assert pairs_of(own(path, "uima", link_layers="TLink.comment")) == FALL_TURNED
    (document,) = own(
        path, "uima", link_layers="Entity.order", mention_types={"Entity": "time"}
    ).documents
    assert {each.kind for each in document.mentions} == {"time"}


@pytest.mark.parametrize("control", ["&#12;", "&#x1F;", "&#xc;"])
def test_xml_11_with_a_control_character(tmp_path, control):
    files = xmi_files(FALL, "a")
    _, _, body = files["a.xmi"].partition("?>")
    files["a.xmi"] = '<?xml version="1.1" encoding="UTF-8"?>' + body.replace(
        " and", f"{control}and"
    )
    found = own(save(tmp_path, files), "uima")
    assert (pairs_of(found), found.documents[0].text) == (PAIRS[-1:], FALL.text)


def test_a_broken_uima_export_is_named(tmp_path):
    xmi, types = xmi_files(FEVER, "a").values()
    entity = '<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>'
    cases = {
        "a.xmi: the export's TypeSystem.xml is not beside": {"a.xmi": xmi},
        "a.xmi: XML entity declarations": {"a.xmi": entity, "TypeSystem.xml": types},
        "TypeSystem.xml: XML entity declarations": {"a.xmi": xmi, "TypeSystem.xml": entity},
        "or has other types than": {"a.xmi": xmi, "TypeSystem.xml": types.replace("TLink", "X")},
        "lies outside the text": {"a.xmi": xmi.replace(" since", ""), "TypeSystem.xml": types},
        "not lie on whole words": {
            "a.xmi": xmi.replace(" Fi", " Acute Fi"),
            "TypeSystem.xml": types,
        },
        "a.json: not UIMA CAS JSON 0.4": {"a.json": '{"_views": {}}'},
        "a.json: damaged": {"a.json": cas_of(FEVER).to_json().replace('"begin"', '"rash"')},
        "a.zip: a damaged or encrypted": {"a.zip": zipped({"a.xmi": xmi})[:-30]},
        "lie 3 deep": {"a.zip": zipped({"b.zip": zipped({"c.zip": b""})})},
        "its secondary format": {"a.zip": zipped({"annotation_ser/a.txt/anna.ser": b""})},
        "export it again": {"a.tsv": "#FORMAT=WebAnno TSV 3.3"},
    }
    for number, (message, files) in enumerate(cases.items()):
        assert message in refusal(save(tmp_path / str(number), files), "uima")


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (corpus, "MAX_DOCUMENT_BYTES"),
        (archives, "MOST_UNPACKED_BYTES"),
        (archives, "MOST_MEMBERS"),
        (archives, "MOST_HELD_BYTES"),
        (cas, "MOST_CHARACTERS"),
    ],
)
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, module, limit):
    files = {"a.json": cas_of(FALL).to_json(), "TypeSystem.xml": type_system().to_xml()}
    monkeypatch.setattr(module, limit, 1)
    assert "over the limit" in refusal(
        save(tmp_path, {"a.zip": zipped({"b.zip": zipped(files)})}), "uima"
    )


def export(root, *tasks):
    return save(root, {"export.json": json.dumps(tasks)}) / "export.json"


def annotated(each, *annotations, **more):
    return task(each) | {"annotations": annotations} | more


@pytest.mark.parametrize("has_words", [True, False])
@pytest.mark.parametrize(
    "count",
    [
        len,
        lambda text: len(text.encode("utf-16-le")) // 2,
        lambda text: len(text.replace("\r", "")),
    ],
)
def test_label_studios_offsets_in_each_unit(tmp_path, count, has_words):
    tasks = [task(each, count) for each in NOTES]
    for result in [] if has_words else tasks[0]["annotations"][0]["result"]:
        result.get("value", {}).pop("text", None)
    assert pairs_of(own(export(tmp_path, *tasks), "labelstudio")) == PAIRS


def test_label_studios_regions_as_they_are_selected(tmp_path):
    fall, x_ray, arrow = results(FALL)
    fall["value"] |= {"start": 1.0, "end": "7", "labels": ["Severe", "Date"]}
    x_ray["value"]["text"] = "or's X"
    comment = {"id": "e1", "type": "textarea", "to_name": "text", "value": {"start": 1, "end": 7}}
    whole = {"id": "c", "type": "choices", "to_name": "text", "value": {"choices": ["Good"]}}
    done = {"data": {"text": FALL.text}, "id": 5}
    done["completions"] = [{"result": [arrow, comment, fall, x_ray, whole]}]
    found = own(export(tmp_path, done), "labelstudio")
    assert pairs_of(found) == [("5", "fall", "señor's X-ray", "time event", "before")]


@pytest.mark.parametrize(
    ("arrow", "said", "dropped"),
    [
        ({"direction": "left"}, ["after"], None),
        ({"direction": None}, ["before"], None),
        ({"direction": "bi", "labels": ["Overlap"]}, ["overlap"], None),
        ({"direction": "bi"}, [], "link without a direction, though its type has one"),
        ({"labels": ["before", "contains"]}, ["before includes"], None),
        ({"labels": []}, [], "link of the unknown type UNLABELLED"),
        ({"labels": None}, [], "link of the unknown type UNLABELLED"),
        ({"to_id": "gone"}, [], "link to a non-mention"),
    ],
)
def test_label_studios_arrows(tmp_path, arrow, said, dropped):
    *regions, drawn = results(FALL)
    path = export(tmp_path, annotated(FALL, {"result": [*regions, drawn | arrow]}))
    found = own(path, "labelstudio")
    assert [pair[-1] for pair in pairs_of(found)] == said
    assert found.tally.dropped == ({dropped: 1} if dropped else {})


def test_one_annotation_of_a_task_is_read(tmp_path, capsys):
    anna = {"result": results(FALL), "completed_by": {"id": 1, "email": "anna@example.org"}}
    ben = {"result": results(TURNED), "completed_by": 2}

    def pairs(*annotations, **keys):
        path = export(tmp_path, annotated(FALL, *annotations, predictions=[ben]), annotated(FEVER))
        return pairs_of(own(path, "labelstudio", **keys))

    assert pairs(anna) == pairs(anna, ben | {"was_cancelled": True}) == PAIRS[-1:]
    assert pairs(anna, ben | {"ground_truth": True}) == FALL_TURNED
    assert pairs(anna, ben | {"ground_truth": True}, annotators="2") == FALL_TURNED
    assert pairs(anna, ben, annotators=[2]) == pairs(annotators="predictions") == FALL_TURNED
    with pytest.raises(TempreError, match=r"annotated by 2, anna@example\.org, and not curated"):
        pairs(anna, ben)
    with pytest.raises(TempreError, match="2 versions by 2"):
        pairs(ben, ben | {"result": results(FALL)})
    renamed = json.loads(json.dumps(ben).replace('"e1"', '"x7"'))
    assert pairs(ben, ben) == pairs(ben, renamed | {"ground_truth": True}) == FALL_TURNED
    with pytest.raises(TempreError, match="documents; document that nobody annotated, not read: 2"):
        pairs()

    path = export(tmp_path, annotated(FALL, anna, predictions=[ben]))
    found = command(capsys, "score", path, "--corpus", path, "--format", "labelstudio")
    assert found["systems"]["predictions"]["f1"] == 0


@pytest.mark.parametrize(
    "signs",
    [
        {"lead_time": None, "ground_truth": True},
        {"lead_time": None, "parent_prediction": 9},
        {"lead_time": 0},
        {"last_action": "imported", "ground_truth": True},
    ],
)
def test_what_no_person_submitted_is_not_gold(tmp_path, capsys, signs):
    draft = {"result": results(TURNED), "completed_by": 1} | signs
    person = {"result": results(FALL), "completed_by": 1, "lead_time": 41.5}
    untouched = annotated(FEVER, draft | {"result": results(FEVER)})
    path = export(tmp_path, annotated(FALL, draft, person), untouched)
    found = own(path, "labelstudio")
    assert pairs_of(found) == PAIRS[-1:]
    (warning,) = found.loss_warnings()
    assert "no person submitted, not read: 1. If people made the imports, add" in warning
    assert pairs_of(own(path, "labelstudio", annotators=["1", "imported"])) == PAIRS
    scored = command(capsys, "score", path, "--corpus", path, "--format", "labelstudio")
    assert scored["systems"]["predictions"]["f1"] == 0
    assert "add 'imported' to the 'annotators'" in refusal(
        export(tmp_path, untouched), "labelstudio"
    )
    for later in {"lead_time": 3.0}, {"last_action": "accepted"}:
        path = export(tmp_path, annotated(FALL, draft | later))
        assert pairs_of(own(path, "labelstudio")) == FALL_TURNED


@pytest.mark.parametrize(
    "address",
    [
        "/data/upload/3/0a1b2c3d-ward-2.txt",
        "/data/local-files/?d=notes/ward%2D2.txt",
        "https://example.org/a/ward-2.txt?token=secret",
    ],
)
def test_a_text_given_by_its_address_is_taken_from_a_folder(tmp_path, address):
    found = results(FALL)
    for result in found[:2]:
        del result["value"]["text"]
    data = {"url": address, "title": "A note on a 93-year-old with so long a title"}
    path = export(tmp_path / "export", annotated(FALL, {"result": found}, data=data))
    assert "task number 1: its text is given by an address" in refusal(path, "labelstudio")

    dataset = Dataset(format="labelstudio", path="-", text_path=str(tmp_path / "texts"))
    save(tmp_path / "texts", texts())
    assert pairs_of(own(path, "labelstudio", text_path=dataset.text_path)) == PAIRS[-1:]
    before = digest_corpus(dataset, path)
    save(tmp_path / "texts", {"ward-2.txt": FALL.text + "\n"})
    assert digest_corpus(dataset, path) != before


def test_a_broken_label_studio_export_is_named(tmp_path):
    fall, x_ray, _ = results(FALL)
    in_html = fall | {"value": {"start": "/p[1]/text()[1]", "end": "/p[1]"}}
    cases = {
        "JSON-MIN and the other formats leave out": {"text": FEVER.text, "annotation_id": 1},
        "spans, such as 'e1', do not have": task(FEVER) | {"data": {"text": "So " + FEVER.text}},
        "not HyperText": annotated(FALL, {"result": [in_html]}),
        "lie in 2 texts": annotated(FALL, {"result": [fall, x_ray | {"to_name": "other"}]}),
        "two regions have the id": annotated(FALL, {"result": [fall, x_ray | {"id": "e1"}]}),
        "direction: unknown value;": annotated(FALL, {"result": [{"direction": "Fièvre"}]}),
        "half of a surrogate pair": task(FALL) | {"data": {"text": FALL.text + "\ud83d"}},
        "no field of its 'data' holds a text": task(FALL) | {"data": {"text": None}},
    }
    for message, broken in cases.items():
        assert message in refusal(export(tmp_path, broken), "labelstudio")


@pytest.mark.parametrize(
    "columns",
    [("_start", "_end", "_type"), ("", "_start", "_end", "_type"), ("_type", "", "_start")],
)
@pytest.mark.parametrize("line_end", ["\r\n", "\n"])
def test_a_table_by_offsets_whatever_became_of_the_line_ends(tmp_path, columns, line_end):
    files = as_table(columns=columns) | {"007.txt": FEVER.text.replace("\r\n", line_end)}
    assert pairs_of(own(save(tmp_path, files), "table")) == PAIRS


def sheet(root, *lines, **more):
    return save(root, {"pairs.csv": "\r\n".join(lines), **texts(folder="notes/"), **more})


def test_a_table_by_words_as_people_type_it(tmp_path):
    lines = [
        "\ufeffOur pairs;;",
        " Document ;SOURCE;Source start;Relation;target;Comment;Split",
        f"007.txt;{normalize('NFD', 'FIÈVRE')};;leads to;Biopsy;sure;Test",
        ';;;;;;\r\n007;rash;30.0;Overlap;"ct,  ""low dose"""',
        "WARD-2;Señor’s x-ray;;After;fall",
    ]
    found = own(sheet(tmp_path, *lines) / "pairs.csv", "table")
    assert pairs_of(found) == [("007", "Fièvre", "biopsy", "event event", "before"), *PAIRS[2::3]]
    assert found.documents[0].mentions[0].id == "m2_8"
    assert found.splits == {"test"}
    assert found.tally.noticed == {
        "line above the header, not read": 1,
        "column that is not read": 1,
    }


def test_a_table_with_ids_and_annotators(tmp_path):
    lines = ["document,source,target,relation,source_words,target_words,annotator"]
    lines += ["ward-2,e1,e2,before,fall,X-ray,anna", "ward-2,e1,e2,after,fall,X-ray,Ben"]
    assert "annotated by anna, ben" in refusal(sheet(tmp_path, *lines), "table")
    (document,) = own(tmp_path, "table", annotators="ben").documents
    assert document.links == (("e1", "e2", "after"),)
    lines += ["ward-2,e2,e1,overlap,X-ray,fall,"]
    assert "line 4: the annotator is empty" in refusal(sheet(tmp_path, *lines), "table")


def test_a_second_table_is_matched_by_its_offsets_and_may_answer_none(tmp_path, capsys):
    header = "document,source,source_words,source_start,target,target_words,relation"
    gold = sheet(tmp_path / "gold", header, "ward-2,e1,fall,2,e2,X-ray,before")
    rows = [header, "ward-2,e2,fall,2,e1,X-ray,before", "ward-2,e2,fall,2,e1,X-ray,none"]
    path = save(tmp_path, {"second.csv": "\n".join(rows)}) / "second.csv"
    found = command(capsys, "score", path, "--corpus", gold, "--format", "table")
    assert found["systems"]["predictions"]["f1"] == 1
    assert not any("unknown" in fault for fault in found["unmatched"])


def test_gold_that_may_not_be_the_intended_one_gives_a_warning(tmp_path):
    imported = {"result": results(TURNED), "ground_truth": True, "created_at": "2031-01-01T09:00Z"}
    human = {"result": results(FALL), "completed_by": 2, "created_at": "2031-01-02T09:00Z"}
    path = export(tmp_path / "a", annotated(FALL, human, imported))
    (warning,) = own(path, "labelstudio").loss_warnings()
    assert "read in place of a later annotation: 1. Label Studio also marks imports" in warning
    assert not own(path, "labelstudio", annotators="2").loss_warnings()
    reviewed = imported | {"created_at": "2031-01-03T09:00Z"}
    path = export(tmp_path / "b", annotated(FALL, reviewed, human))
    assert not own(path, "labelstudio").loss_warnings()

    states = {"source_documents": [{"name": "ward-2.txt", "state": "CURATION_IN_PROGRESS"}]}
    files = project({"CURATION_USER": NOTES, "anna": NOTES}, states)
    (warning,) = own(save(tmp_path / "c", files), "uima").loss_warnings()
    assert "not marked as finished: 1" in warning


def test_label_studios_annotations_are_not_taken_for_a_models_without_a_word(tmp_path):
    path = export(tmp_path, task(FALL))
    corpus = tempre.read_corpus(path, format="labelstudio")
    with pytest.warns(UserWarning, match="its tasks' annotations are read as the predictions"):
        tempre.score(path, corpus)


def test_inceptions_random_digits_after_a_name(tmp_path):
    states = [{"name": "ward-2.txt", "user": user, "state": "FINISHED"} for user in ("al", "ben1")]
    files = {"exportedproject.json": json.dumps({"annotation_documents": states})}
    files["annotation/ward-2.txt/al_8090299544098498525.json"] = cas_of(FALL).to_json()
    files["annotation/ward-2.txt/ben1123456789012345678.json"] = cas_of(TURNED).to_json()
    assert pairs_of(own(save(tmp_path, files), "uima", annotators="al")) == PAIRS[-1:]
    assert pairs_of(own(tmp_path, "uima", annotators="ben1")) == FALL_TURNED


def test_a_comment_in_inception_is_neither_a_label_nor_shown(tmp_path):
    unlabelled = FALL._replace(links=[("e1", None, "e2")])
    content = cas_of(unlabelled, comment="Mrs Olsen fell on Monday").to_json()
    warnings = str(own(save(tmp_path, {"a.json": content}), "uima").loss_warnings())
    assert "unknown label is not shown" in warnings and "olsen" not in warnings.lower()
    named = save(tmp_path, {"a.json": content.replace("custom.TLink", "custom.Before")})
    assert pairs_of(own(named, "uima")) == PAIRS[-1:]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("007,rash,,,biopsy,before", "occur 2 times in 007.txt, at the offsets 30, 77; say which"),
        ("007,rashes,,,biopsy,before", "line 2: the source is not in 007.txt as whole words"),
        ("007,rash,31,34,biopsy,before", "not at offset 31 of 007.txt; offsets count characters"),
        ("007,,30,33,biopsy,before", "offsets do not lie on whole words"),
        ("007,,30,,biopsy,before", "give the source by its words"),
        ("007,rash,1.000,,biopsy,before", "source_start is not a whole number"),
        ("7,rash,30,,biopsy,before", "lost leading zeros"),
        ("the rash,rash,30,,biopsy,before", "is named like the document"),
        (",rash,30,,biopsy,before", "the document is empty"),
        ("007,rash,30,,biopsy,before,Monday", "7 cells under a header of 6"),
    ],
)
def test_a_row_that_does_not_fit_is_named(tmp_path, row, message):
    header = "document,source,source_start,source_end,target,relation"
    assert message in refusal(sheet(tmp_path, header, row), "table")


def test_a_table_that_cannot_be_read_is_named(tmp_path):
    header, row = "document,source,target,relation", "ward-2,fall,X-ray,before"
    assert "no column 'relation'" in refusal(
        sheet(tmp_path / "a", "document,source,target"), "table"
    )
    again = {"ben.csv": f"{header}\n{row}"}
    assert "the same document id" in refusal(sheet(tmp_path / "b", header, row, **again), "table")
    workbook = save(tmp_path / "c", {"pairs.ods": zipped({"a": ""})})
    assert "workbook is not read; save it as .xlsx or as CSV" in refusal(workbook, "table")
    offsets = "document,source_start,source_end,target_start,target_end,relation\nn,5,6,7,8,after"
    unsure = save(tmp_path / "d", {"pairs.csv": offsets, "n.txt": "a\r\n\r\nb c d"})
    assert "the offsets fit n.txt in two ways" in refusal(unsure, "table")
