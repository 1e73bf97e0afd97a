# A reasoning model, a LoRA adapter, quantised weights and a vote, on the demo corpus and a CPU.
# It needs the extras `lora` and `quantization`, and 20 GB of memory.
datasets:
  demo: {format: jsonl, path: "builtin:demo", split: test}

models:
  smollm3-thinking: &smollm3
    id: HuggingFaceTB/SmolLM3-3B
    thinking_budget: 256
    dtype: float32
    gpus: 0
    prompts: [choice]
  smollm3:
    <<: *smollm3
    thinking_budget: null
    template_options: {enable_thinking: false}
  smollm2: &smollm2
    id: HuggingFaceTB/SmolLM2-135M-Instruct
    dtype: float32
    gpus: 0
  smollm2-4bit:
    <<: *smollm2
    quantization: 4bit
    prompts: [choice]

supervised:
  smollm2-lora:
    id: HuggingFaceTB/SmolLM2-135M-Instruct
    kind: lora
    prompt: choice
    pairs_per_example: 8
    gpus: 0

prompts:
  choice: {strategy: choice, answers: score}
  vote: {strategy: choice, answers: constrained, temperature: 0.7, samples: 5}

enforce:
  methods: [unique, ilp]
