"""The strategy `two-way`, and the joining of a pair's two directions."""

import random
import re
from math import log

import pytest
from fake_server import completion
from gold_server import gold_relations
from test_strategies import f1, invented
from tiny import job, note, save_tiny

from tempre.backends.interface import Reply
from tempre.config import Config, Model, Prompt
from tempre.config.systems import own_systems
from tempre.core.relations import Label, Relation
from tempre.core.tables import within
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.pairs.tables import gold_table
from tempre.report.browser.cases import Cases
from tempre.timeline.language_model import LanguageModel
from tempre.util.validation import validate
from tempre.zeroshot.both_directions import inverted, join, with_turned
from tempre.zeroshot.choice_answers import parse_word
from tempre.zeroshot.prompt_inputs import check_template
from tempre.zeroshot.provenance import account
from tempre.zeroshot.replies import Exchange, Transcript
from tempre.zeroshot.reply_predictions import predict
from tempre.zeroshot.reply_reading import ReadAnswer
from tempre.zeroshot.strategies import PromptInputs, make_strategy
from tempre.zeroshot.yes_no_answers import Answer

TWO_WAY = Prompt(strategy="two-way")
WORDS = ["before", "after", "during"]
QUESTION = "Did [2 days after surgery #3] happen before or after [vitamin B #12]?"
YES, NO, UNPARSED = Answer.YES, Answer.NO, Answer.UNPARSED


def knowing_gold(documents, scheme):
    """Answer from the mentions' numbers, but lean so far to "before" that one direction errs."""
    words = dict(zip(Label, WORDS, strict=True))
    if scheme == "start-points":
        words[Label.OVERLAP] = "together"

    def reply(number, request):
        message = request["messages"][0]["content"]
        document = documents[int(re.match(r"Note (\d+)", message)[1])]
        numbers = re.findall(r"#(\d+)\]", message.splitlines()[-1])
        first, second = (document.mentions[int(each) - 1] for each in numbers)
        gold = gold_relations(document)
        relation = gold.get((first, second)) or gold[second, first].inverse
        chances = dict.fromkeys(words.values(), 0.01) | {words[relation.coarse]: 0.3}
        chances["before"] += 0.4
        top = [{"token": word, "logprob": log(chance)} for word, chance in chances.items()]
        logprobs = {"content": [top[0] | {"top_logprobs": top}]}
        return completion(request, message={"content": "before"}, logprobs=logprobs)

    return reply


@pytest.mark.parametrize("scheme", ["intervals", "start-points"])
def test_two_directions_cancel_a_servers_leaning_to_before(server, tmp_path, scheme):
    documents = [invented(seed, scheme=scheme) for seed in range(3)]
    server.fault = knowing_gold(documents, scheme)
    model = Model(backend="openai", id="m", base_url=server.url)
    shard = [(document, with_turned(gold_pairs(document))) for document in documents]
    transcripts = job(model, TWO_WAY, tmp_path, shard).transcripts()
    gold = gold_table(documents, "text")
    alone, joined = (within(predict(transcripts, None, scheme, both), gold) for both in (0, 1))
    assert {*alone["relations"].explode()} == {"before"}
    assert f1(documents, joined) == 1
    third = "overlap" if scheme == "intervals" else "simultaneous"
    assert {*joined["relations"].explode()} == {"before", "after", third}
    total = joined["p_before"] + joined["p_after"] + joined["p_simultaneous"]
    assert total.tolist() == pytest.approx([1] * len(gold))
    each_direction, each_pair = (account(transcripts, model, tmp_path, both) for both in (0, 1))
    assert each_pair["tokens_per_pair"] == pytest.approx(2 * each_direction["tokens_per_pair"])


def test_the_error_browser_shows_both_questions_of_a_pair(server, tmp_path):
    (document,) = documents = [invented(0, mentions=3)]
    server.fault = knowing_gold(documents, "intervals")
    model = Model(backend="openai", id="m", base_url=server.url)
    shard = [(document, with_turned(gold_pairs(document)))]
    transcripts = job(model, TWO_WAY, tmp_path, shard).transcripts()
    gold = gold_table(documents, "text")
    predictions = within(predict(transcripts, both_directions=True), gold)
    shown = Cases(gold, predictions, make_strategy(TWO_WAY), transcripts).of(document)
    asked = [
        [re.findall(r"#(\d)", shown["conversations"][n][0]["message"]) for n in pair["samples"]]
        for pair in shown["pairs"]
    ]
    assert asked == [[[i, j], [j, i]] for i, j in ("12", "13", "23")]


def test_a_timeline_gets_one_row_for_each_pair_from_both_directions(server, tmp_path):
    documents = [invented(0)]
    server.fault = knowing_gold(documents, "intervals")
    model = LanguageModel(
        "m", Model(backend="openai", id="m", base_url=server.url), TWO_WAY, tmp_path
    )
    answered = model.answer([(documents[0], gold_pairs(documents[0]))], "English")
    assert len(answered) == len(gold_pairs(documents[0])) and f1(documents, answered) == 1


@pytest.mark.parametrize("answers", ["score", "constrained"])
def test_a_model_inside_the_job_gives_a_pair_and_its_turned_pair_inverse_answers(
    tmp_path, tokenizer, answers
):
    tokenizer = type(tokenizer).from_pretrained(save_tiny(tmp_path / "plain", tokenizer))
    tokenizer.add_tokens(WORDS)
    model = Model(id=str(save_tiny(tmp_path / "tiny", tokenizer)), gpus=0, stop_early=False)
    prompt = Prompt(strategy="two-way", answers=answers)
    shard = [(note(), with_turned(gold_pairs(note())))]
    transcripts = job(model, prompt, tmp_path, shard).transcripts()
    assert {each.exchanges[0].reply.text.lower() for each in transcripts} <= {*WORDS}
    rows = predict(transcripts, both_directions=True).set_index(["source", "target"])
    for source, target in rows.index:
        forth, back = rows.loc[source, target], rows.loc[target, source]
        assert forth["answer_before"] == back["answer_after"] != UNPARSED
        assert forth["p_before"] == pytest.approx(back["p_after"], nan_ok=True)


@pytest.mark.parametrize("scheme", ["intervals", "start-points"])
def test_a_pair_adds_one_line_which_names_its_mentions_as_the_note_does(scheme):
    document = note("A fever [1] and a fever began on Monday.", ("fever [1]", "Monday"))
    strategy = make_strategy(TWO_WAY, scheme=scheme)
    shared = strategy.shared(document)
    assert shared.startswith("A [fever (1) #1] and a fever began on [Monday #2].")
    (pair,) = gold_pairs(document)
    question = strategy.next_turn(document, pair, []).message.removeprefix(shared)
    assert re.fullmatch(r"[\w ]*\[fever \(1\) #1\][\w ]+\[Monday #2\].*", question)
    third = "together" if scheme == "start-points" else "during"
    assert f"before, after, or {third} if" in shared


def test_an_example_is_answered_with_the_word_of_its_label():
    for relation, word in zip(Relation, ["Before", "After", *["During"] * 3], strict=True):
        example = note("A fever began on Monday.", ("fever", "Monday"))
        links = [link._replace(relation=relation) for link in example.links]
        example = type(example)(example.id, example.text, example.mentions, tuple(links))
        strategy = make_strategy(TWO_WAY, PromptInputs(examples=[example]))
        assert f"\n{word}\n" in strategy.shared(note())


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Before", "before"),
        ("**after**.", "after"),
        ("During. The note says that it began after a day.", "during"),
        ("Answer: during", "during"),
        ("It happened before.", "before"),
        ("<think>Before? No.</think>After", "after"),
        ("Before. Wait, no, after.", "after"),
        ("before [vitamin B #12]", "before"),
        ("[2 days after surgery #3] happened **during** [vitamin B #12].", "during"),
        ("[vitamin B #12] happened before [2 days after surgery #3].", "unparsed"),
        ("After the surgery, the vitamin was given.", "unparsed"),
        ("Before or after.", "unparsed"),
        ("It did not happen before.", "unparsed"),
        ("Before or during [vitamin B #12].", "unparsed"),
        ("Before and during the rash.", "unparsed"),
        ("Before or after cannot be determined from the text.", "uncertain"),
        ("B", "unparsed"),
        ("", "unparsed"),
        ("It cannot be determined from the note.", "uncertain"),
    ],
)
def test_a_written_word_is_read(reply, expected):
    others = NO if expected in WORDS else expected
    assert parse_word(QUESTION, reply, WORDS) == [YES if w == expected else others for w in WORDS]


def scored(chances, is_choice):
    likeliest = max(chances, key=chances.get)
    return {
        name: ReadAnswer(YES if (name == likeliest if is_choice else chance >= 0.5) else NO, chance)
        for name, chance in chances.items()
    }


@pytest.mark.parametrize("is_choice", [True, False])
def test_joining_adds_log_probabilities_whichever_direction_is_the_usual_one(is_choice):
    draw = random.Random(0)
    for _ in range(200):
        forth, back = ({each: draw.uniform(0.01, 0.99) for each in Relation} for _ in "12")
        joined = join(scored(forth, is_choice), inverted(scored(back, is_choice)), is_choice)
        turned = join(scored(back, is_choice), inverted(scored(forth, is_choice)), is_choice)
        sums = {each: log(forth[each]) + log(back[each.inverse]) for each in Relation}
        for each in Relation:
            against = log(1 - forth[each]) + log(1 - back[each.inverse])
            is_yes = sums[each] == max(sums.values()) if is_choice else sums[each] > against
            assert joined[each].answer == turned[each.inverse].answer == (YES if is_yes else NO)
            assert joined[each].probability == pytest.approx(turned[each.inverse].probability)


@pytest.mark.parametrize(
    ("forth", "back", "expected"),
    [
        ("before", "after", ["before"]),
        ("during", "during", ["overlap"]),
        ("before", "before", []),
        ("before", "I like tea", ["before"]),
        ("I like tea", "before", ["after"]),
        (None, "after", ["before"]),
        (None, None, []),
    ],
)
def test_written_answers_stand_unless_the_other_direction_contradicts_them(forth, back, expected):
    questions = {"word": QUESTION, "before": "before", "after": "after", "overlap": "during"}
    transcripts = [
        Transcript(
            "d", [pair], [Exchange(questions, Reply(text or "", "end" if text else "failed"))]
        )
        for pair, text in ((("a", "b"), forth), (("b", "a"), back))
    ]
    assert predict(transcripts, both_directions=True)["relations"][0] == expected


def test_a_vote_is_among_the_samples_of_both_directions():
    questions = {"word": QUESTION, "before": "before", "after": "after", "overlap": "during"}
    said = {("a", "b"): "before before before during", ("b", "a"): "before before after during"}
    transcripts = [
        Transcript("d", [pair], [Exchange(questions, Reply(word))], sample)
        for pair, words in said.items()
        for sample, word in enumerate(words.split())
    ]
    row = predict(transcripts, both_directions=True).iloc[0]
    assert row["relations"] == ["before"]
    assert row[["p_before", "p_after", "p_includes"]].tolist() == [0.5, 0.25, 0.25]


def test_an_own_wording_must_keep_the_order_of_the_mentions_and_name_the_words():
    turned = {"word": "Compared with {{ second }}, when was {{ first }}?"}
    with pytest.raises(TempreError, match="must name"):
        make_strategy(Prompt(strategy="two-way", questions=turned))
    check_template(TWO_WAY, "{{ document }} Say Before, After or During. {{ question }}")
    with pytest.raises(TempreError, match="leaves out the answer 'during'"):
        check_template(TWO_WAY, "{{ document }} {{ question }}")


def test_symmetry_adds_a_variant_unless_the_own_answers_use_both_directions():
    prompts = {
        "plain": {"strategy": "compact"},
        "turned": {"strategy": "compact", "symmetry": True},
        "two": {"strategy": "two-way", "symmetry": True},
    }
    settings = Config(
        datasets={"d": {"format": "jsonl", "path": "builtin:demo"}},
        models={"m": {"id": "m"}},
        prompts=prompts,
        enforce={"methods": "ilp", "weights": "debiased"},
    )
    variants = {each.name: each.variants(settings.enforce) for each in own_systems(settings, "d")}
    assert {*variants["m+turned"]} - {*variants["m+plain"]} == {"both-directions"}
    assert variants["m+two"] == ["raw", "fallback", "ilp-probabilities"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"questions": {"before": "?"}}, "its questions are word, same_time"),
        ({"instructions": "uniqueness"}, "name five relations"),
        ({"order": "fixed"}, "has no 'order'"),
        ({"mentions": "plain"}, "always marks"),
        ({"strategy": "cot", "questions": {"word": "?"}}, "cot has no question 'word'"),
    ],
)
def test_a_key_without_an_effect_is_refused(keys, message):
    with pytest.raises(TempreError, match=message):
        validate(Prompt, {"strategy": "two-way"} | keys, "prompt")
