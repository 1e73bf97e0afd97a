"""Tiny random models of real architectures, with a tokenizer trained on the demo's words."""

import tempfile
from pathlib import Path

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from tempre.backends.transformers.backend import TransformersBackend
from tempre.backends.weights import fetch, local_folder
from tempre.config import Model
from tempre.core.documents import Document, Link, Mention
from tempre.core.relations import Relation
from tempre.pairs.gold import gold_pairs
from tempre.util import bundle
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.prompting_job import PromptingJob
from tempre.zeroshot.runner import ask_documents
from tempre.zeroshot.strategies import make_strategy

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
"""Where a backend's model lies. The models that it is compared with stay on the CPU."""
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}<turn>{{ m.role }}\n{{ m.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<turn>assistant\n{% endif %}"
)
OPENS = TEMPLATE.replace("<turn>assistant\n{% endif", "<turn>assistant\n<think>\n{% endif")
"""As the templates that begin a model's reasoning for it."""
SMALL = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "max_position_embeddings": 2048,
}
SHARING_KEYS = SMALL | {
    "num_hidden_layers": 4,
    "num_kv_shared_layers": 2,
    "layer_types": ["sliding_attention", "full_attention"] * 2,
    "sliding_window": 100,
    "vocab_size_per_layer_input": 420,
    "hidden_size_per_layer_input": 8,
}
ALTERNATING = SMALL | {
    "sliding_window": 100,
    "layer_types": ["sliding_attention", "full_attention"],
}
EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 16}
GROUPED_EXPERTS = EXPERTS | {"n_routed_experts": 4, "n_group": 1, "topk_group": 1}
GROUPED_EXPERTS |= {"first_k_dense_replace": 1}
LATENT = {"num_key_value_heads": 4, "kv_lora_rank": 8, "q_lora_rank": 8, "v_head_dim": 8}
LATENT |= {"qk_rope_head_dim": 8, "qk_nope_head_dim": 8}
DELTA = SMALL | {
    "layer_types": ["linear_attention", "full_attention"],
    "linear_key_head_dim": 8,
    "linear_value_head_dim": 8,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 4,
}
DELTA_EXPERTS = DELTA | EXPERTS | {"num_experts": 4, "shared_expert_intermediate_size": 16}
MAMBA = SMALL | {"mamba_n_heads": 4, "mamba_d_head": 16, "mamba_d_state": 4, "mamba_chunk_size": 16}
ARCHITECTURES = {
    "llama": SMALL,
    "gemma": SMALL | {"num_key_value_heads": 1},
    # Longer than the check at load and shorter than the notes, as in the real models.
    "mistral": SMALL | {"sliding_window": 100},
    "mixtral": SMALL | {"num_local_experts": 4, "num_experts_per_tok": 2},
    "gemma2": SMALL | {"sliding_window": 100, "attn_logit_softcapping": 1.0},
    "gemma3n_text": SHARING_KEYS | {"laurel_rank": 4},
    "gemma4_text": SHARING_KEYS | {"global_head_dim": 16},
    "gpt_oss": SMALL | {"sliding_window": 100, "num_local_experts": 4, "num_experts_per_tok": 2},
    "qwen3": SMALL,
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 4, "n_positions": 2048},
    "bloom": {"hidden_size": 32, "n_layer": 2, "n_head": 4},
    "mpt": {"d_model": 32, "n_layers": 2, "n_heads": 4},
    "lfm2": SMALL | {"layer_types": ["conv", "full_attention"]},
    "mamba": {"hidden_size": 32, "num_hidden_layers": 2, "state_size": 4},
    "smollm3": SMALL | {"no_rope_layer_interval": 2},
    "gemma3_text": ALTERNATING,
    "olmo3": ALTERNATING,
    "cohere2": ALTERNATING,
    "exaone4": ALTERNATING,
    "phi3": SMALL | {"sliding_window": 100},
    "ministral3": SMALL,
    "qwen3_moe": SMALL | EXPERTS | {"num_experts": 4},
    "glm4_moe": SMALL | GROUPED_EXPERTS,
    "deepseek_v3": SMALL | GROUPED_EXPERTS | LATENT,
    "llama4_text": SMALL
    | {"attention_chunk_size": 100, "no_rope_layer_interval": 2}
    | {"intermediate_size_mlp": 64, "num_local_experts": 4},
    "qwen3_next": DELTA_EXPERTS,
    "qwen3_5_text": DELTA,
    "qwen3_5_moe_text": DELTA_EXPERTS,
    "olmo_hybrid": DELTA,
    "granitemoehybrid": MAMBA
    | {"layer_types": ["mamba", "attention"], "num_local_experts": 4}
    | {"shared_intermediate_size": 16},
    "falcon_h1": MAMBA | {"mamba_d_ssm": 64},
    "bamba": MAMBA | {"attn_layer_indices": [1]},
    "jamba": SMALL
    | {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 2, "mamba_d_state": 4},
    "nemotron_h": SMALL
    | {"layers_block_type": ["mamba", "attention", "mlp"], "n_groups": 1, "chunk_size": 16}
    | {"mamba_num_heads": 4, "mamba_head_dim": 16, "ssm_state_size": 4},
    "kimi_linear": SMALL
    | GROUPED_EXPERTS
    | LATENT
    | {"layer_types": ["linear_attention", "full_attention"], "num_experts": 4}
    | {"linear_head_dim": 8, "linear_num_heads": 2},
    "minimax": SMALL | {"num_local_experts": 4, "block_size": 16},
}

TEXT = (
    "A fever began on Monday and was treated with paracetamol. The patient had a cough for two "
    "weeks before admission. A chest film was taken during the fever and showed pneumonia."
)


def note(text=TEXT, words=("fever", "Monday", "paracetamol", "cough", "chest film")):
    """Links from the first word to all others, and between the last two."""
    mentions = [Mention(text.index(w), text.index(w) + len(w), w, "event") for w in words]
    ends = [(words[0], word) for word in words[1:]] + [words[-2:]]
    return Document("n1", text, tuple(mentions), tuple(Link(*e, Relation.BEFORE) for e in ends))


def train_tokenizer():
    words = [TEXT, (bundle.PROMPTS / "questions.yaml").read_text(), "Answer with Yes or No."]
    bpe = ByteLevelBPETokenizer()
    bpe.train_from_iterator(
        [*words, "Yes", "No", "yes no"] * 3,
        vocab_size=420,
        special_tokens=["<s>", "</s>", "<turn>"],
        show_progress=False,
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=bpe._tokenizer, bos_token="<s>", eos_token="</s>", chat_template=TEMPLATE
    )


def tiny_model(architecture, tokenizer, seed=0, **changes):
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(
        architecture,
        vocab_size=len(tokenizer),
        bos_token_id=0,
        eos_token_id=1,
        pad_token_id=1,
        # Large weights make the answers depend on the prompt, so that a wrong mask shows.
        initializer_range=0.3,
        **ARCHITECTURES[architecture] | changes,
    )
    return transformers.AutoModelForCausalLM.from_config(config, dtype=torch.float32).eval()


def tiny_backend(tokenizer, architecture="llama", device=DEVICE, **settings):
    model = tiny_model(architecture, tokenizer).to(device)
    return TransformersBackend(model, tokenizer, Model(id="tiny", **settings))


def save_tiny(folder, tokenizer, seed=0, architecture="llama", **changes):
    tiny_model(architecture, tokenizer, seed, **changes).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def train_adapter(base, folder, steps=5):
    """A LoRA adapter with dropout, which learns to recite the note."""
    import peft

    torch.manual_seed(0)
    config = peft.LoraConfig(r=4, target_modules=["v_proj", "up_proj"], lora_dropout=0.2)
    model = peft.get_peft_model(transformers.AutoModelForCausalLM.from_pretrained(base), config)
    ids = transformers.AutoTokenizer.from_pretrained(base)(TEXT, return_tensors="pt")["input_ids"]
    optimiser = torch.optim.Adam([each for each in model.parameters() if each.requires_grad], 0.02)
    for _ in range(steps):
        model(input_ids=ids, labels=ids).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    model.save_pretrained(folder)
    return folder


def ask(backend, prompt, document, pairs=None):
    """Every reply of every pair, with an empty journal."""
    strategy = make_strategy(prompt)
    with tempfile.TemporaryDirectory() as folder:
        journal = Journal(Path(folder), {}, strategy.decoding, document.text)
        pairs = pairs or gold_pairs(document)
        (answered,) = ask_documents([(document, pairs, journal)], strategy, lambda: backend)
    return [exchange.reply for dialogue in answered for exchange in dialogue.exchanges]


def job(model, prompt, folder, shard, prompt_inputs=None):
    weights = fetch(model, local_folder(model, folder), folder)
    return PromptingJob(
        shard,
        "m",
        model,
        weights,
        prompt,
        folder,
        1,
        folder / "server.txt",
        prompt_inputs=prompt_inputs,
    )


def assert_same(found, expected, tolerance=2e-3):
    assert [reply.text for reply in found] == [reply.text for reply in expected]
    for ours, theirs in zip(found, expected, strict=True):
        torch.testing.assert_close(ours.logprobs, theirs.logprobs, atol=tolerance, rtol=0)
