"""New ids or a new address cost no reply, and a new model behind an old name is noticed."""

import json

import pytest
from fake_server import FakeServer, completion
from renumbering import renumbered
from runs import COT, DEMO, WHERE, configure
from tiny import job

from tempre import cli
from tempre.backends.interface import Reply
from tempre.backends.weights import fetch
from tempre.config import Model, Prompt
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.prompt_inputs import choose_examples
from tempre.zeroshot.provenance import account, describe
from tempre.zeroshot.replies import Exchange, Transcript
from tempre.zeroshot.strategies import PromptInputs

PROMPT = Prompt(**COT["cot"])


def ask(folder, running, documents, prompt=PROMPT, inputs=None, **keys):
    """Return the number of requests, and the transcripts."""
    model = Model(backend="openai", base_url=running.url, stop_early=False, **{"id": "m"} | keys)
    before = len(running.requests)
    asking = job(model, prompt, folder, [(each, gold_pairs(each)) for each in documents], inputs)
    transcripts = asking.transcripts()
    return len(running.requests) - before, transcripts


@pytest.mark.parametrize("strategy", ["batchqa", "cot", "choice", "compact", "graph", "axis"])
def test_renumbered_ids_change_no_request(server, tmp_path, demo, strategy):
    prompt = Prompt(strategy=strategy, examples=3)

    def requests(notes):
        inputs = PromptInputs(examples=choose_examples(notes[1:], prompt, "English"))
        return ask(tmp_path, server, notes[:1], prompt, inputs)[0]

    assert requests(demo) > 0
    assert requests([*map(renumbered, demo)]) == 0


def test_a_named_server_keeps_its_replies_when_it_moves(server, tmp_path, demo):
    def requests(running, **keys):
        return ask(tmp_path, running, demo[:1], **keys)[0]

    paid = requests(server)
    with FakeServer() as moved:
        assert requests(server, server="lab") == requests(moved, server="lab") == 0
        assert requests(moved, server=f"{server.url}/") == 0
        assert requests(moved) == paid > 0
        assert requests(server, server="another") == paid
        assert requests(moved, server="another") == 0
        moved.shutdown()


@pytest.mark.parametrize("names", [("lab", "lab"), ("llama-box", "qwen-box")])
def test_naming_the_servers_of_two_models_costs_nothing(server, tmp_path, demo, names):
    with FakeServer() as other:
        servers = {"llama": server, "qwen": other if names[0] == names[1] else server}
        for id, running in servers.items():
            assert ask(tmp_path, running, demo[:1], id=id)[0]
        for (id, running), name in zip(servers.items(), names, strict=True):
            assert ask(tmp_path, running, demo[:1], id=id, server=name)[0] == 0
        other.shutdown()


def test_the_plan_says_why_the_replies_of_another_address_do_not_count(
    server, tmp_path, demo, monkeypatch, capsys
):
    def plan(**keys):
        model = {"backend": "openai", "id": "m", "base_url": "http://127.0.0.1:1/v1"} | keys
        configure(tmp_path, datasets={"d": DEMO}, models={"m": model}, prompts=COT)
        cli.main(["plan", *WHERE, "--json"])
        printed = capsys.readouterr()
        return json.loads(printed.out)[0]["cached"], printed.err

    ask(tmp_path / "out dir/results/journal", server, demo[:1])
    monkeypatch.chdir(tmp_path)
    cached, told = plan()
    assert cached == 0
    assert f"about 16 pairs from the server {server.url}." in told
    assert f"'server: {server.url}'" in told
    cached, told = plan(server=server.url)
    assert cached == 16 and "only moved" not in told


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://api.openai.com/v1", "api.openai.com"),
        ("https://our-lab.openai.azure.com/openai/v1", "azure.com"),
        ("http://gpu07.our-lab.org:8000/v1", "another server"),
    ],
)
def test_the_provenance_names_no_machine_or_folder_of_a_lab(tmp_path, url, host):
    model = Model(backend="openai", id="/home/our-lab/llama", base_url=url)
    (tmp_path / "notes").touch()
    row = describe(model, fetch(model), PROMPT, tmp_path / "notes")
    reply = Reply("Yes", served_as=f"{model.id} b1", served_model=model.id)
    row |= account([Transcript("d", [("a", "b")], [Exchange({}, reply)])], model, tmp_path)
    assert (row["model"], row["host"]) == ("llama", host) and "our-lab" not in str(row)


def serve_as(server, model, build="fp_1"):
    def reply(number, request):
        response = completion(request)
        response.body |= {"model": model, "system_fingerprint": build}
        return response

    server.fault = reply


def test_a_server_that_changes_its_model_stops_the_job_unless_that_is_accepted(
    server, tmp_path, demo
):
    serve_as(server, "weights-2026")
    ask(tmp_path, server, demo[:1])
    serve_as(server, "weights-2026", build="fp_2")
    ask(tmp_path, server, demo[:2])

    serve_as(server, "weights-2027")
    for shard in (demo[:4], demo[3:4]):
        with pytest.raises(TempreError, match="from 'weights-2026' to 'weights-2027'"):
            ask(tmp_path, server, shard)
    assert "weights-2027" not in "".join(path.read_text() for path in tmp_path.rglob("*.jsonl"))

    _, transcripts = ask(tmp_path, server, demo[:4], served_as=["weights-2026", "weights-2027"])
    used = account(transcripts, Model(id="m"), tmp_path)
    assert used["served_models"] == "weights-2026; weights-2027"
    with pytest.raises(TempreError, match="changed its model"):
        ask(tmp_path, server, demo[:4])
    _, transcripts = ask(tmp_path, server, demo[:4], revision="2027")
    assert account(transcripts, Model(id="m"), tmp_path)["served_models"] == "weights-2027"
