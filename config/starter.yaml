# tempre plan --configfile tempre.yaml                  what a run would ask and cost
# tempre run --configfile tempre.yaml                   run it here
# tempre run --configfile tempre.yaml --profile slurm   run it on a cluster; see slurm/config.yaml

datasets:
  demo:
    format: jsonl
    path: builtin:demo
    split: test

  # e3c-en:                          # public, and downloaded
  #   format: e3c
  #   split: test

  # i2b2:                            # the folder in which both archives were unpacked
  #   format: i2b2
  #   path: /data/i2b2
  #   split: test
  #   pairs: [gold, candidates]
  #   predictions: {my-bert: predictions.csv} # made elsewhere, and ranked with the models

  # ours:                            # your own notes, which stay on your machines
  #   format: jsonl
  #   path: notes.jsonl
  #   allow_hosts: [llm.example.org] # unless a host is named here

models:
  smollm2-135m:                      # a name of your choice, for the tables
    id: HuggingFaceTB/SmolLM2-135M-Instruct
    dtype: float32
    gpus: 0                          # small enough for a CPU

  # qwen3-32b:                       # each job starts its own server
  #   backend: vllm
  #   id: Qwen/Qwen3-32B
  #   template_options: {enable_thinking: false}
  #   context: 8192
  #   shards: 4                      # jobs, each with a part of every dataset
  #   gpus: 2                        # for each job, as is the time; memory and cores are derived
  #   runtime: 4h

  # gpt-4o-mini:                     # OpenAI, or any compatible server with a base_url
  #   backend: openai
  #   id: gpt-4o-mini
  #   api_key_env: OPENAI_API_KEY    # the variable that holds the key, never the key
  #   price: {input: 0.15, output: 0.60} # for a million tokens; look up today's
  #   max_cost: 5

prompts:
  batchqa: {strategy: batchqa, answers: generate} # the model writes, as in the paper
  cot-scored: {strategy: cot, answers: score}     # the probabilities of Yes and No are compared
  # choice: {strategy: choice, answers: score, mentions: marked}  # beyond the paper

# supervised:                        # trained on each dataset's train split; this one finds CONTAINS links
#   t5-small:
#     id: google-t5/t5-small
#     representation: 1-container
#     rate: [3e-4, 1e-3]             # several values are compared on dev
