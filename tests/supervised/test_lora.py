"""The kind lora, on tiny random models of real architectures."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from standins import marked, store
from tiny import OPENS, ask, save_tiny

from tempre.backends.transformers import checkpoints
from tempre.backends.transformers.backend import load as load_backend
from tempre.backends.weights import fetch
from tempre.config import Config, Model, Prompt, Supervised
from tempre.config.files import resolve
from tempre.core.documents import Link, Pair
from tempre.core.relations import Label, Relation
from tempre.core.tables import P_VAGUE, PAIR, PROBABILITIES
from tempre.corpora import jsonl
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.pipeline.run import Run
from tempre.report.stored_config import shareable
from tempre.supervised import model_kinds, trainer_loop
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.chosen_settings import choose
from tempre.supervised.lora import forest_attention, letter_network
from tempre.supervised.lora.note_passages import OMISSION
from tempre.supervised.lora.token_forest import pack
from tempre.supervised.model_store import ModelStore
from tempre.supervised.relations.prediction import answer_pairs, class_probabilities
from tempre.supervised.task_training import open_training
from tempre.zeroshot.choice_answers import LETTERS
from tempre.zeroshot.strategies import make_strategy

peft = pytest.importorskip("peft", reason="needs the extra 'lora'")

COMPACT, CHOICE = {"strategy": "compact"}, {"strategy": "choice", "answers": "score"}
CHANCES = list(PROBABILITIES.values())
TEXT = "In {May} a [fever] and a [cough] began. No [rash] was seen."


def linked(id, text, links, **traits):
    links = tuple(Link(f"m{a}", f"m{b}", relation) for a, b, relation in links)
    return replace(marked(id, text), links=links, **traits)


FINE = [(0, 1, Relation.INCLUDES), (3, 2, Relation.AFTER), (1, 3, Relation.AFTER)]
CONFLICT = [(0, 2, Relation.BEFORE), (0, 2, Relation.SIMULTANEOUS)]
NOTE = linked("a", TEXT, [*FINE, *CONFLICT, (1, 2, Label.OVERLAP), (0, 3, None)])
OTHER = linked("b", "The [scan] came after [surgery].", [(0, 1, Relation.AFTER)])
LONG = marked("long", " ".join(f"On day {day} a [fever{day}] began." for day in range(60)))


@pytest.fixture(scope="module")
def base(tmp_path_factory, tokenizer):
    return save_tiny(tmp_path_factory.mktemp("base"), tokenizer)


def reader(base, **keys):
    return CheckpointReader(Supervised(id=str(base), kind="lora", gpus=0, **keys), base)


def train(own, folder, notes):
    jsonl.write(notes, folder / "train.jsonl")
    jsonl.write([], folder / "dev.jsonl")
    training = open_training(own, folder / "train.jsonl", store(own, folder))
    training.train(choose(own.system, []), 0, folder / "model")
    return folder / "model"


def answer(system, folder, note, pairs=None):
    return answer_pairs(system, [folder], "English", [(note, pairs or gold_pairs(note))])[0]


def gradients(loss, network):
    trained = [each for each in network.parameters() if each.requires_grad]
    return torch.cat([each.flatten() for each in torch.autograd.grad(loss, trained)])


def loss_of_separate_prompts(classifier, prompt, notes):
    """Each prompt goes alone through the library's own attention."""
    model, chat = classifier.network.model, classifier._chat
    model.set_attn_implementation("eager")
    strategy, losses = make_strategy(Prompt(**prompt)), []
    for note in notes:
        for pair in filter(lambda pair: pair.relations, gold_pairs(note)):
            turn = strategy.next_turn(note, pair, [])
            ids = torch.tensor(chat.prompt((turn.message,)))[None]
            chances = model(ids, use_cache=False).logits[0, -1].softmax(dim=0)
            options = zip(LETTERS, list(turn.questions)[1:], strict=True)
            of = {relation: chances[chat.spellings(letter)].sum() for letter, relation in options}
            of["overlap"] = of["includes"] + of["is_included"] + of["simultaneous"]
            losses.append(-torch.stack([of[gold] for gold in pair.relations]).log().mean())
    return torch.stack(losses).mean()


@pytest.mark.parametrize(
    ("architecture", "prompt", "is_large"),
    [
        ("llama", COMPACT, False),
        ("llama", CHOICE, True),
        *((name, COMPACT, False) for name in ("mistral", "gemma2", "qwen3", "gpt2", "deepseek_v3")),
        ("gemma3_text", COMPACT, True),
    ],
)
def test_loss_and_gradients_equal_those_of_separate_prompts(
    tmp_path, tokenizer, monkeypatch, architecture, prompt, is_large
):
    monkeypatch.setitem(forest_attention.BLOCK, "cpu", 50)
    if is_large:
        monkeypatch.setattr(letter_network, "MOST_ACTIVATION_BYTES", 0)
    base = save_tiny(tmp_path, tokenizer, architecture=architecture)
    classifier = model_kinds.build(reader(base, prompt=prompt))
    network = classifier.network.train(is_large)
    for name, weight in network.named_parameters():
        if "lora_B" in name:  # At zero, it would leave the other half without a gradient.
            torch.nn.init.normal_(weight, std=0.05)
    notes = [NOTE, OTHER]
    examples = [e for n in notes for e in classifier.training_examples(n, gold_pairs(n), 1000)]
    shared = network(labels=classifier.labels(examples), **classifier.inputs(examples))["loss"]
    found = gradients(shared, network)
    assert any(getattr(m, "gradient_checkpointing", False) for m in network.modules()) == is_large
    separate = loss_of_separate_prompts(classifier, prompt, notes)
    expected = gradients(separate, network)
    assert shared.item() == pytest.approx(separate.item(), rel=1e-4)
    assert (found - expected).norm() < 1e-3 * expected.norm()


def test_the_note_is_held_once_and_the_masks_grow_in_step_with_the_pairs():
    def sizes(pairs):
        forest = pack([np.r_[np.arange(300), np.full(8, pair)] for pair in range(pairs)])
        masks = forest_attention._cut_into_blocks(forest, None, torch.float32).masks
        return len(forest.tokens), sum(mask.numel() for mask in masks)

    (tokens, few), (_, many) = sizes(200), sizes(2000)
    assert tokens == 300 + 200 * 8
    assert many < 10.5 * few


@pytest.mark.parametrize(
    ("architecture", "cause"),
    [
        *((name, "layers of the kind") for name in ("lfm2", "qwen3_next", "llama4_text", "mamba")),
        ("falcon_h1", "layers of the kind"),
        ("bloom", "cannot replace its attention"),
        ("gpt_oss", "attention sinks"),
    ],
)
def test_a_model_that_no_mask_can_separate_is_refused(tmp_path, tokenizer, architecture, cause):
    with pytest.raises(TempreError, match=f"cannot share one pass: .*{cause}"):
        model_kinds.build(reader(save_tiny(tmp_path, tokenizer, architecture=architecture)))


def test_other_faults_of_the_setup_are_named(base, standins, monkeypatch):
    for family in "bert", "t5":
        with pytest.raises(TempreError, match="needs a decoder"):
            reader(standins / family)
    with pytest.raises(TempreError, match="opens a reasoning block"):
        model_kinds.build(reader(base, chat_template=OPENS))
    with pytest.raises(TempreError, match=r"lacks {{ document }}"):
        model_kinds.build(reader(base, prompt=COMPACT | {"template_text": "{{ question }}"}))
    monkeypatch.setattr(checkpoints, "find_spec", lambda module: None)
    with pytest.raises(TempreError, match=r"pip install 'tempre\[lora\]'"):
        model_kinds.build(reader(base))


def test_the_base_is_frozen_in_its_precision_and_only_the_last_layers_learn(base):
    network = model_kinds.build(reader(base, precision="bfloat16", layers=1)).network
    kinds = {(each.requires_grad, each.dtype) for each in network.parameters()}
    assert kinds == {(False, torch.bfloat16), (True, torch.float32)}
    assert all(".layers.1." in name and "lora_" in name for name in network.state_dict())


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_it_learns_by_heart_and_answers_in_both_directions(base, tmp_path, precision):
    own = reader(base, rate=0.01, epochs=60, precision=precision)
    note = linked("a", TEXT, [*FINE, (0, 3, None)])
    folder = train(own, tmp_path, [note])
    pairs = [pair for pair in gold_pairs(note) if pair.relations]
    table = answer(own.system, folder, note, pairs)
    assert table["relations"].tolist() == [["includes"], ["after"], ["before"]]
    assert table[P_VAGUE].tolist() == [0, 0, 0]
    assert json.loads((folder / "tempre.json").read_text())["train_examples"] == 3

    turned = answer(own.system, folder, note, [Pair(b, a) for a, b, _ in pairs])
    turned = turned.rename(columns={"source": "target", "target": "source"}).sort_values(PAIR)
    inverses = [PROBABILITIES[each.inverse] for each in Relation]
    assert turned[inverses].to_numpy() == pytest.approx(table[CHANCES].to_numpy())


def test_a_corpus_that_only_says_overlap_gets_no_finer_answer(base, tmp_path):
    own = reader(base, rate=0.01, epochs=20)
    note = linked("a", TEXT, [(0, 1, Label.OVERLAP)])
    (row,) = answer(own.system, train(own, tmp_path, [note]), note).itertuples()
    assert row.relations == ["overlap"]
    assert row.p_includes == row.p_is_included == row.p_simultaneous > 0.5


def test_it_keeps_the_scheme_that_it_learned(base, tmp_path):
    own = reader(base)
    note = linked("a", TEXT, [(0, 1, Relation.SIMULTANEOUS), *FINE[1:]], scheme="start-points")
    folder = train(own, tmp_path, [note])
    table = answer(own.system, folder, note)
    assert table[["p_before", "p_after", "p_simultaneous"]].sum(axis=1).tolist() == pytest.approx(
        [1, 1, 1]
    )
    assert answer(own.system, folder, replace(note, scheme="intervals")).equals(table)


def test_notes_with_only_vague_pairs_are_refused(base, tmp_path):
    with pytest.raises(TempreError, match="no pair with a relation"):
        train(reader(base), tmp_path, [linked("a", TEXT, [(0, 1, None)])])


@pytest.mark.parametrize("prompt", [COMPACT, CHOICE | {"mentions": "marked"}])
def test_the_folder_is_an_adapter_that_gives_the_same_probabilities_under_models(
    base, tmp_path, prompt
):
    own = reader(base, prompt=prompt, rate=0.01, epochs=3, layers=1)
    note = linked("a", f"{TEXT} </s> <turn>", FINE)
    folder = train(own, tmp_path, [note])
    assert [file.name for file in folder.glob("*.safetensors")] == ["adapter_model.safetensors"]
    table = answer(own.system, folder, note)

    def under_models(**keys):
        model = Model(id=str(base), gpus=0, **keys)
        replies = ask(load_backend(model, fetch(model, base), 1), Prompt(**prompt), note)
        strategy, rows = make_strategy(Prompt(**prompt)), []
        for pair, reply in zip(gold_pairs(note), replies, strict=True):
            _, *options = strategy.next_turn(note, pair, []).questions
            rows.append([reply.logprobs[0][options.index(relation)] for relation in Relation])
        return torch.tensor(rows).softmax(dim=1).numpy()

    assert table[CHANCES].to_numpy() == pytest.approx(under_models(adapter=str(folder)), abs=1e-4)
    assert table[CHANCES].to_numpy() != pytest.approx(under_models(), abs=0.01)
    assert peft.AutoPeftModelForCausalLM.from_pretrained(folder).peft_config["default"].r == 16


def test_a_moved_folder_keeps_its_prompt_and_takes_only_its_own_base(base, tmp_path, tokenizer):
    first = shutil.copytree(base, tmp_path / "first")
    (template := tmp_path / "mine.jinja").write_text("{{ options }} {{ document }} {{ question }}")
    own = reader(first, prompt=COMPACT | {"template": str(template)}, rate=0.01)
    folder = train(own, tmp_path, [NOTE])
    table = answer(own.system, folder, NOTE)
    template.unlink()
    moved, second = folder.rename(tmp_path / "moved"), first.rename(tmp_path / "second")
    assert answer(reader(second).system, moved, NOTE).equals(table)

    again = train(reader(second, prompt=own.system.prompt, rate=0.01), tmp_path, [NOTE])
    assert len([*tmp_path.glob("store/final/*/model")]) == 1
    assert answer(own.system, again, NOTE).equals(table)
    save_tiny(second, tokenizer, seed=1)
    with pytest.raises(TempreError, match="has moved or changed"):
        answer(own.system, again, NOTE)


def test_a_killed_training_goes_on_from_a_checkpoint_of_the_adapter(base, tmp_path, monkeypatch):
    own = reader(base, rate=0.01, epochs=2, pairs_per_example=2)
    (whole := tmp_path / "whole").mkdir()
    expected = answer(own.system, train(own, whole, [NOTE]), NOTE)

    def kill(*arguments, **named):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(trainer_loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(trainer_loop._TrainingMonitor, "on_epoch_end", kill)
        with pytest.raises(KeyboardInterrupt):
            train(own, tmp_path, [NOTE])
    (saved,) = tmp_path.glob("model.checkpoints/*/checkpoint-2/model.safetensors")
    assert b"embed_tokens" not in saved.read_bytes()
    found = answer(own.system, train(own, tmp_path, [NOTE]), NOTE)
    assert found[CHANCES].to_numpy() == pytest.approx(expected[CHANCES].to_numpy(), abs=1e-5)


@pytest.mark.parametrize(("context", "size"), [(1000, 10_000), (2048, 100)])
def test_a_long_note_is_shown_in_passages(tmp_path, tokenizer, caplog, context, size):
    base = save_tiny(tmp_path, tokenizer, max_position_embeddings=context)
    classifier = model_kinds.build(reader(base))
    pairs = [Pair(LONG.mentions[a], LONG.mentions[b]) for a, b in [(58, 59), (0, 59), (3, 4)]]
    placed = classifier._passages.place(LONG, pairs, size)
    for (passage, shown), pair in zip(placed, pairs, strict=True):
        assert [*map(passage.surface, shown[:2])] == [*map(LONG.surface, pair[:2])]
    assert [OMISSION in passage.text for passage, _ in placed] == [False, True, False]
    assert "shown in a passage" in caplog.text

    together = class_probabilities(classifier, [(LONG, pairs), (NOTE, [])], size)
    alone = [class_probabilities(classifier, [(LONG, [pair])], size) for pair in pairs]
    torch.testing.assert_close(together, torch.cat(alone), atol=1e-4, rtol=0)


def test_a_mention_that_exceeds_the_context_is_refused(base):
    note = marked("n", f"A [fever] and [{'x ' * 3000}y].")
    with pytest.raises(TempreError, match="mention 'm1' of the note 'n' is too long"):
        class_probabilities(model_kinds.build(reader(base)), [(note, [Pair(*note.mentions)])], 500)


def configured(prompts, base=None, **keys):
    datasets = {"d": {"format": "jsonl", "path": "builtin:demo", "split": "test"}}
    system = {"id": "m", "kind": "lora", "prompt": next(iter(prompts))} | keys
    config = {"datasets": datasets, "prompts": prompts, "supervised": {"s": system}}
    return resolve(config, (), *filter(None, [base]))


def test_a_prompt_counts_by_its_content(tmp_path):
    def recipe(prompts):
        config = configured(prompts, tmp_path)
        frozen = Run.model_validate(json.loads(json.dumps(Run.of(config, tmp_path).without_base())))
        assert frozen.config.supervised["s"].model_dump() == config.supervised["s"].model_dump()
        return ModelStore(tmp_path, "s", config.supervised["s"], "revision", "English", {})._recipe

    assert recipe({"a": COMPACT}) == recipe({"b": COMPACT | {"seed": 0, "symmetry": True}})
    assert recipe({"a": COMPACT}) != recipe({"a": COMPACT | {"instructions": "uniqueness"}})
    for name, text in {"one": "secret", "same": "secret", "other": "word"}.items():
        (tmp_path / name).write_text(text)
    one, same, other = (recipe({"a": COMPACT | {"template": n}}) for n in ("one", "same", "other"))
    assert one == same != other
    shared = shareable(configured({"a": COMPACT | {"template": "one"}}, tmp_path), tmp_path)
    assert "secret" not in str(shared)
    assert Config.model_validate(shared).supervised["s"].prompt.strategy == "compact"


@pytest.mark.parametrize(
    ("prompt", "keys", "fault"),
    [
        (COMPACT, {"prompt": "q"}, "'q' of 's' is no entry under 'prompts', which has p"),
        ({"strategy": "cot", "answers": "score"}, {}, "depends on the model's earlier replies"),
        ({"strategy": "graph"}, {}, "have no probabilities"),
        ({"strategy": "choice"}, {}, "needs 'answers: score'"),
        (COMPACT | {"examples": 2}, {}, "'examples' would show"),
        (COMPACT | {"template": "gone.jinja"}, {}, "cannot read gone.jinja"),
        ({"strategy": "compcat"}, {}, "did you mean 'compact'"),
        (COMPACT, {"kind": "relation"}, "'prompt' is for the kind lora"),
        (COMPACT, {"encoding": "pair"}, "'encoding' is for the kind relation"),
    ],
)
def test_a_config_that_cannot_be_trained_is_refused_with_the_cause(prompt, keys, fault):
    with pytest.raises(TempreError, match=fault):
        configured({"p": prompt}, **keys)
