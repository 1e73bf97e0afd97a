"""A chat template that prints today's date prints a fixed one."""

import json

import pytest
from tiny import TEMPLATE, job, note, save_tiny

from tempre.backends.template_dates import DATE, template_for_vllm, with_fixed_date
from tempre.backends.transformers.chat_tokens import Chat
from tempre.config import Model, Prompt
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.provenance import account

AS_LLAMA = (
    '{%- if strftime_now is defined %}{%- set today = strftime_now("%d %b %Y") %}'
    '{%- else %}{%- set today = "26 Jul 2024" %}{%- endif %}Today: {{ today }}\n'
)


@pytest.mark.parametrize("format", ["%d %b %Y", "%d %B %Y", "%Y-%m-%d", "%A, %B %-d, %Y %H:%M"])
def test_the_date_is_written_as_python_writes_it(tokenizer, format):
    template = with_fixed_date(f' {{{{ strftime_now("{format}") }}}}')
    turns = [{"role": "user", "content": "x"}]
    written = tokenizer.apply_chat_template(turns, chat_template=template, tokenize=False)
    assert written == f" {DATE:{format}}"


def test_a_model_in_the_job_reads_the_fixed_date_and_the_provenance_has_it(tokenizer, tmp_path):
    model = Model(id=str(save_tiny(tmp_path / "m", tokenizer)), chat_template=AS_LLAMA + TEMPLATE)
    chat = Chat(tokenizer, model, seq2seq=False)
    assert chat.decode(chat.prompt(("Hello",))).startswith("Today: 01 Jan 2026\n<s>")
    shard = [(note(), gold_pairs(note())[:1])]
    transcripts = job(model, Prompt(strategy="cot", answers="score"), tmp_path, shard).transcripts()
    assert account(transcripts, model, tmp_path)["template_date"] == "2026-01-01"


def test_a_server_is_given_a_template_only_if_the_models_own_prints_the_date(tmp_path):
    model = Model(backend="vllm", id="a/b")
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"chat_template": TEMPLATE}))
    assert template_for_vllm(model, tmp_path) is None
    (tmp_path / "chat_template.jinja").write_text(AS_LLAMA)
    assert template_for_vllm(model, tmp_path) == with_fixed_date(AS_LLAMA) != AS_LLAMA
