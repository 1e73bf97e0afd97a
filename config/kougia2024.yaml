# The five models and two prompts of Kougia et al. (2024). They run on E3C; i2b2.yaml puts the
# paper's corpus in its place. GPUs and times are estimates for E3C and cards of 80 GB, and untested.
# Gemma and Llama are gated: accept their terms and run `hf auth login`.
datasets:
  e3c-en:
    format: e3c
    split: test

models:
  gpt-3.5:
    backend: openai
    id: gpt-3.5-turbo-0125  # The paper names no snapshot.
    price: {input: 0.50, output: 1.50}  # Look up today's.
    max_cost: 25
    concurrency: 16

  gemma-7b:
    backend: vllm
    id: google/gemma-1.1-7b-it
    dtype: bfloat16
    gpus: 1
    runtime: 4h
    shards: 2

  mixtral-8x7b:
    backend: vllm
    id: mistralai/Mixtral-8x7B-Instruct-v0.1
    dtype: bfloat16
    context: 8192
    gpus: 2
    runtime: 8h
    shards: 4

  llama-2-70b:
    backend: vllm
    id: meta-llama/Llama-2-70b-chat-hf
    dtype: float16
    gpus: 2
    tuning: --gpu-memory-utilization 0.95  # The weights alone take 138 GB.
    runtime: 12h
    shards: 4

  pmc-llama-13b:
    backend: vllm
    id: axiong/PMC_LLaMA_13B
    prompts: [cot]  # The paper reports no BatchQA for it.
    dtype: float16
    # It has no chat template. This one is ours, in the form of its instruction tuning.
    chat_template: |-
      {{ bos_token }}{% for message in messages %}
      {{- '### Instruction:' if message.role == 'user' else '### Response:' }}
      {{ message.content }}

      {% endfor %}{{ '### Response:\n' if add_generation_prompt }}
    gpus: 1
    runtime: 8h
    shards: 2

prompts:
  batchqa: {strategy: batchqa, answers: generate}
  cot: {strategy: cot, answers: generate}

enforce:
  solver: gurobi  # As in the paper. It needs a full licence. Without one, choose cp-sat.
