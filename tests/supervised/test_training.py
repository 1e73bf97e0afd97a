"""Every kind of model, trained for real on tiny checkpoints."""

import logging
from collections import Counter
from itertools import count

import pytest
import torch
import yaml
from safetensors.torch import load_file
from standins import NOTES, family_of, marked, reader, save_standin, store
from tiny import save_tiny
from torch.optim.optimizer import register_optimizer_step_pre_hook

from tempre.config import Config, Supervised
from tempre.config.supervised import Decoding
from tempre.errors import TempreError
from tempre.evaluation.containment_links import LinkScorer
from tempre.supervised import model_kinds, trainer_loop
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.chosen_settings import choose
from tempre.supervised.containment.chunk_examples import write_examples
from tempre.supervised.containment.model import pick
from tempre.supervised.containment.prediction import find_links, predict
from tempre.supervised.containment.representations import TAGS
from tempre.supervised.containment.training import ContainmentTraining
from tempre.util import bundle
from tempre.util.files import read_json, write_json

ROWS = Config(**yaml.safe_load((bundle.ROOT / "config/dligach2022.yaml").read_text())).supervised
DISTINCT = {(family_of(s), s.kind, s.form, s.self_training): name for name, s in ROWS.items()}
"""With stand-ins, the other rows would only repeat these."""
CUDA = pytest.param(1, marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))
KINDS = [
    ("t5", {"representation": "relations"}),
    ("t5", {"representation": "1-container"}),
    ("t5", {"representation": "natural"}),
    ("bart", {"representation": "relations"}),
    ("bart", {"representation": "containers"}),
    *(("bert", {"kind": kind}) for kind in ("softmax", "similarity", "pairwise", "pointer")),
]


def training(own, folder, train=NOTES, dev=(), unlabelled=NOTES):
    notes = {"train": train, "dev": dev, "unlabelled": unlabelled}
    write_examples(own, notes, own.system.chunk_size[0], folder / "examples")
    return ContainmentTraining(own, folder / "examples", store(own, folder, **notes))


def train(own, folder, seed=0, chosen=None, **notes):
    chosen = chosen or choose(own.system, [])
    training(own, folder, **notes).train(chosen, seed, folder / "model")
    return model_kinds.load(own.system, folder / "model", "English")


def weights(folder):
    return {k: v for path in folder.glob("model/*.safetensors") for k, v in load_file(path).items()}


@pytest.mark.parametrize("gpus", [0, CUDA])
@pytest.mark.parametrize(("family", "keys"), KINDS, ids=str)
def test_each_kind_learns_a_few_notes_by_heart(standins, tmp_path, family, keys, gpus):
    epochs = 30 if keys.get("kind") in ("pairwise", "pointer") else 120
    rate = 0.001 if keys.get("kind") == "pointer" else 0.01
    own = reader(standins, family, rate=rate, epochs=epochs, chunk_size=60, gpus=gpus, **keys)
    scorer = LinkScorer(NOTES)
    assert scorer.scores(find_links(model_kinds.build(own), NOTES, 60, Decoding()).links)["f1"] < 1

    model, record = train(own, tmp_path)
    found = find_links(model, NOTES, 60, Decoding(record["beams"]))
    assert found.links[["document", "source", "target"]].equals(scorer.gold.iloc[:, :3])
    assert not any(found.counts[name] for name in ("malformed", "out_of_range", "cut_off"))
    assert record["dtype"] == ("bfloat16" if gpus else "float32")
    assert family != "bert" or found.links["p_includes"].between(0.5, 1).all()


@pytest.mark.parametrize("name", DISTINCT.values())
def test_each_row_of_the_paper_is_tuned_trained_and_scored(standins, tmp_path, name):
    system = ROWS[name].model_copy(update={"epochs": [1], "gpus": 0})
    own, trial = (
        CheckpointReader(system, standins / family_of(system)),
        next(iter(system.trials.values())),
    )
    notes = {"train": NOTES[:2], "dev": NOTES[2:]}
    trials = training(own, tmp_path, **notes).tune(trial, NOTES[2:], tmp_path / "work")
    model, record = train(own, tmp_path, chosen=choose(system, trials), **notes)
    found = find_links(model, NOTES, record["chunk_size"], Decoding(record["beams"]))
    assert [row["beams"] for row in trials] == system.beams
    assert found.counts["outputs"] == record["train_examples"] - record["silver_examples"] >= 3
    assert 0 <= LinkScorer(NOTES).scores(found.links)["f1"] <= 1


def test_the_final_training_repeats_the_chosen_epoch_of_its_trial(standins, tmp_path, demo):
    own = reader(standins, kind="pointer", rate=0.0003, epochs=[2, 5, 9])
    trial, scorer = next(iter(own.system.trials.values())), LinkScorer(demo[:2])
    trials = training(own, tmp_path, demo[:2], demo[:2]).tune(trial, demo[:2], tmp_path / "work")
    assert [row["epochs"] for row in trials] == [2, 5, 9]
    assert len({row["f1"] for row in trials}) == 3
    assert choose(own.system, trials)["dev_f1"] == max(row["f1"] for row in trials)
    model, _ = train(own, tmp_path, chosen=trials[1], train=demo[:2])
    assert (
        scorer.scores(find_links(model, demo[:2], 175, *own.system.decodings).links)["f1"]
        == trials[1]["f1"]
    )


@pytest.mark.parametrize(("family", "kind"), [("t5", "seq2seq"), ("bert", "pointer")])
def test_a_killed_training_ends_with_the_same_weights(
    standins, tmp_path, monkeypatch, caplog, demo, family, kind
):
    own = reader(standins, family, kind=kind, epochs=3, batch_size=3, chunk_size=30)
    notes = {"train": demo[:1]}
    train(own, tmp_path / "whole", **notes)
    train(own, tmp_path / "other", seed=1, **notes)

    def die(self, args, state, control, **more):
        if state.epoch > 1.4:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer_loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(trainer_loop._TrainingMonitor, "on_step_begin", die, raising=False)
        train(own, tmp_path, **notes)
    (kept,) = tmp_path.glob("model.checkpoints/*/checkpoint-*")
    kept.with_name("checkpoint-999").mkdir()  # As a kill leaves it while it is written.
    with caplog.at_level(logging.INFO, "tempre"):
        train(own, tmp_path, **notes)

    assert f"Resuming from the checkpoint of step {kept.name.split('-')[1]}" in caplog.text
    assert not (tmp_path / "model.checkpoints").exists()
    torch.testing.assert_close(weights(tmp_path), weights(tmp_path / "whole"), atol=0, rtol=0)
    with pytest.raises(AssertionError):
        torch.testing.assert_close(weights(tmp_path), weights(tmp_path / "other"))


def test_self_training_adds_the_links_of_which_the_first_model_is_sure(standins, tmp_path):
    unlabelled = [marked("u", "In {May} a [fever] and a [cough] began. No [rash].")]
    counts = []
    for confidence in (0.5, 1):
        own = reader(standins, kind="pairwise", rate=0.01, epochs=30, self_training=confidence)
        _, record = train(own, tmp_path, unlabelled=unlabelled)
        counts.append((record["train_examples"], record["silver_examples"]))
    assert counts == [(12 + 2, 2), (12, 0)]


@pytest.mark.parametrize("gpus", [0, CUDA])
@pytest.mark.parametrize(("family", "keys"), KINDS[::2], ids=str)
def test_an_output_does_not_depend_on_its_batch(standins, demo, family, keys, gpus):
    own = reader(standins, family, gpus=gpus, precision="float32", **keys)
    model, examples = (
        model_kinds.build(own),
        own.examples(own.cut([*NOTES, demo[0]], 9, Counter())),
    )
    together = predict(model, examples[:6], Decoding())
    for example, expected in zip(examples[:6], together, strict=True):
        (alone,) = predict(model, [example], Decoding())
        assert (alone.text, alone.faults) == (expected.text, expected.faults)
        assert alone.links == pytest.approx(expected.links, abs=1e-4)


@pytest.mark.parametrize(("threshold", "answers"), [(None, [0, 2]), (0.25, [1, 2]), (0.6, [0, 0])])
def test_a_threshold_decides_between_no_link_and_the_likeliest_one(threshold, answers):
    chances = torch.tensor([[0.6, 0.3, 0.1], [0.2, 0.3, 0.5]])
    found, probabilities = pick(chances.log(), torch.tensor([True, False, False]), threshold)
    assert found == answers
    assert probabilities == pytest.approx(chances[[0, 1], answers].tolist())


def test_an_untrained_writer_is_cut_off_and_counted(standins):
    model = model_kinds.build(reader(standins, "t5", representation="relations"))
    assert find_links(model, NOTES, 60, Decoding()).counts["cut_off"] == len(NOTES)


def test_t5_gets_four_distinct_tags_and_keeps_its_table(standins):
    own = reader(standins, "t5")
    table = model_kinds.build(own).network.get_input_embeddings().weight
    assert len(table) == own.config.vocab_size > len(own.tokenizer)
    assert len(table[own.tokenizer.convert_tokens_to_ids(TAGS)].unique(dim=0)) == 4
    assert own.tokenizer.unk_token_id not in own.tokenizer.encode(" ".join(TAGS))


def test_targets_that_the_model_cannot_write_are_counted(tmp_path):
    folder = save_standin("bart", tmp_path / "short", max_position_embeddings=80)
    own = CheckpointReader(
        Supervised(id="short", representation="relations", epochs=1, gpus=0), folder
    )
    nested = marked("n", "[a] " * 8, [(a, b) for a in range(8) for b in range(a)])
    assert train(own, tmp_path, train=[nested])[1]["cut_targets"] == 1


@pytest.mark.parametrize(
    ("family", "keys", "message"),
    [
        ("bert", {}, "seq2seq needs an encoder-decoder"),
        ("t5", {"kind": "pointer"}, "pointer needs an encoder like BERT"),
        ("bert", {"kind": "pointer", "precision": "float16"}, "needs a GPU"),
        ("bert", {"kind": "pairwise", "chunk_size": 2}, "raise 'chunk_size'"),
    ],
)
def test_what_cannot_be_trained_is_told(standins, tmp_path, family, keys, message):
    with pytest.raises(TempreError, match=message):
        train(reader(standins, family, **keys), tmp_path)


def test_a_decoder_is_no_encoder(tmp_path, tokenizer):
    with pytest.raises(TempreError, match="needs an encoder like BERT"):
        CheckpointReader(Supervised(id="llama", kind="softmax"), save_tiny(tmp_path, tokenizer))


def test_a_diverged_training_and_a_later_format_are_told(standins, tmp_path, monkeypatch):
    own = reader(standins, kind="pointer", epochs=1)
    train(own, tmp_path)
    record = tmp_path / "model" / model_kinds.RECORD
    write_json(read_json(record) | {"format": 2}, record)
    with pytest.raises(TempreError, match="model format 2; upgrade"):
        model_kinds.load(own.system, tmp_path / "model", "English")
    monkeypatch.setattr(torch.nn.functional, "cross_entropy", lambda s, _: s.sum() * torch.nan)
    with pytest.raises(TempreError, match="its loss is not a number"):
        train(own, tmp_path, seed=1)


def test_a_trial_scores_nothing_from_where_it_diverges(standins, tmp_path, monkeypatch):
    own = reader(standins, kind="pointer", rate=0.001, epochs=[20, 21, 22])
    loss, steps = torch.nn.functional.cross_entropy, count(1)
    monkeypatch.setattr(
        torch.nn.functional,
        "cross_entropy",
        lambda *given: loss(*given) * (torch.nan if next(steps) > 20 else 1),
    )
    (trial,) = own.system.trials.values()
    rows = training(own, tmp_path, dev=NOTES).tune(trial, NOTES, tmp_path / "work")
    assert [row["f1"] for row in rows] == [1, 0, 0]


@pytest.mark.parametrize(("family", "kind"), [("t5", "seq2seq"), ("bert", "pointer")])
def test_a_training_that_runs_out_of_memory_learns_the_same_in_parts(
    standins, demo, tmp_path, family, kind
):
    def gradients(most):
        def overflow(network, arguments, named):
            if len(named["input_ids"]) > most:
                raise torch.OutOfMemoryError

        def keep(*_):
            found.append([each.grad.clone() for each in weights if each.grad is not None])

        model, found = model_kinds.build(own), []
        weights = [*model.network.parameters()]
        model.network.register_forward_pre_hook(overflow, with_kwargs=True)
        for layer in model.network.modules():
            if isinstance(layer, torch.nn.Dropout):
                layer.p = 0
        with register_optimizer_step_pre_hook(keep):
            trainer_loop.fit(model, examples, trainer_loop.TrainingRun(trial, 1, 0, tmp_path))
        return found

    own = reader(standins, family, kind=kind, epochs=1, batch_size=7)
    examples, (trial,) = (
        own.examples(own.cut(demo[:1], 20, Counter()))[:7],
        own.system.trials.values(),
    )
    (whole,) = gradients(most=7)
    torch.testing.assert_close(gradients(most=3), [whole], atol=1e-5, rtol=1e-3)
    with pytest.raises(TempreError, match="memory is full; lower 'chunk_size'"):
        gradients(most=0)


def test_batches_shrink_until_they_fit_into_memory(standins, demo, monkeypatch):
    own = reader(standins, kind="softmax")
    model, examples = model_kinds.build(own), own.examples(own.cut(demo[:1], 9, Counter()))
    expected, find_containers, room = predict(model, examples, Decoding()), model.find_containers, 3

    def cramped(batch, *rest):
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return find_containers(batch, *rest)

    monkeypatch.setattr(model, "find_containers", cramped)
    assert [d.text for d in predict(model, examples, Decoding())] == [d.text for d in expected]
    room = 0
    with pytest.raises(TempreError, match="memory is full; lower 'chunk_size'"):
        predict(model, examples, Decoding())


def test_weights_that_were_stored_transposed_can_be_checkpointed(tmp_path, monkeypatch):
    folder = save_standin("bert", tmp_path / "old")
    stored = load_file(folder / "model.safetensors")
    turned = {name: w.T.contiguous().T if w.ndim == 2 else w for name, w in stored.items()}
    torch.save(turned, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    monkeypatch.setattr(trainer_loop, "CHECKPOINT_SECONDS", 0)
    own = CheckpointReader(
        Supervised(id="old", kind="pairwise", epochs=1, batch_size=4, gpus=0), folder
    )
    assert train(own, tmp_path)[1]["train_examples"] == 12


def test_negatives_bounds_the_examples_without_a_link(standins, tmp_path):
    own = reader(standins, kind="pairwise", epochs=1, negatives=0.5)
    assert train(own, tmp_path)[1]["train_examples"] == 4 + 2


def test_the_thresholds_of_a_trial_score_as_they_do_in_the_end(standins, tmp_path, demo):
    own = reader(standins, kind="pointer", rate=0.0003, epochs=2, threshold=[0.02, 0.15, 0.3])
    (trial,) = own.system.trials.values()
    rows = training(own, tmp_path, demo[:2], demo[:2]).tune(trial, demo[:2], tmp_path / "work")
    model, _ = train(own, tmp_path, chosen=rows[0], train=demo[:2])
    found = (find_links(model, demo[:2], 175, each).links for each in own.system.decodings)
    f1 = [LinkScorer(demo[:2]).scores(links)["f1"] for links in found]
    assert f1 == [row["f1"] for row in rows] and len(set(f1)) > 1


@pytest.mark.parametrize("family", ["t5", "bart"])
def test_a_threshold_moves_a_writer_between_a_container_and_none(standins, tmp_path, family):
    text = "In {May} a [fever] began."
    notes = [marked("a", text, [(0, 1)]), marked("b", text), marked("c", text)]
    model, _ = train(reader(standins, family, rate=0.01, epochs=60), tmp_path, train=notes)
    decodings = (Decoding(3, threshold) for threshold in (None, 0.6, 0.15))
    assert [len(find_links(model, notes[:1], 60, d).links) for d in decodings] == [0, 0, 1]
