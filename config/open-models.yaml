# Recent open models on E3C. GPUs and times are estimates for cards of 80 GB, and are untested.
# Gemma and Llama are gated: accept their terms and run `hf auth login`.
datasets:
  e3c-en:
    format: e3c
    split: test

models:
  qwen3-8b:  # Inside the job, with nothing more to install.
    id: Qwen/Qwen3-8B
    dtype: bfloat16
    template_options: {enable_thinking: false}
    prompts: &short [batchqa, cot, cot-scored]
    runtime: 4h

  medgemma-27b:
    backend: vllm
    id: google/medgemma-27b-text-it
    context: 8192
    prompts: *short
    runtime: 4h

  llama-3.3-70b:
    backend: vllm
    id: meta-llama/Llama-3.3-70B-Instruct
    context: 8192
    prompts: *short
    gpus: 4
    runtime: 4h

  gpt-oss-20b:  # It reasons before it answers, so it needs room to write and cannot be scored.
    backend: vllm
    id: openai/gpt-oss-20b
    context: 16384
    request_options: {reasoning_effort: low}
    prompts: [batchqa-long]
    runtime: 4h
    shards: 2

prompts:
  batchqa: {strategy: batchqa, answers: generate}
  batchqa-long: {strategy: batchqa, answers: generate, max_new_tokens: 4096}
  cot: {strategy: cot, answers: generate}
  cot-scored: {strategy: cot, answers: score}

enforce:
  weights: [answers, probabilities]
