"""Folders that describe large models, without their weights."""

import json

LLAMA_70B = {
    "architectures": ["LlamaForCausalLM"],
    "dtype": "bfloat16",
    "hidden_size": 8192,
    "max_position_embeddings": 131072,
    "num_attention_heads": 64,
    "num_hidden_layers": 80,
    "num_key_value_heads": 8,
}


def describe(folder, gigabytes=141, **changes):
    """Write a config and an index that tells of weights of this size, and return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    index = {"metadata": {"total_size": gigabytes * 1e9}, "weight_map": {"a": "part.safetensors"}}
    files = {"config.json": LLAMA_70B | changes, "model.safetensors.index.json": index}
    files["tokenizer_config.json"] = {"chat_template": "{{ messages }}"}
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "part.safetensors").touch()
    return folder
