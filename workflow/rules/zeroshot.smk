rule fetch_model:
    """Download a model's weights once, and fix the revision that every job uses."""
    output:
        "results/models/{model}.json",
    log:
        "logs/models/{model}.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=240,
    params:
        source=run.model_source,
    script:
        "../scripts/fetch_model.py"


rule prompt:
    """Ask a model about the pairs of one shard, taking from the journal what it already has."""
    input:
        documents="results/{dataset}/documents.jsonl",
        weights="results/models/{model}.json",
    output:
        "results/{dataset}/replies/{model}+{prompt}/{shard}-of-{shards}.jsonl",
    log:
        "logs/{dataset}/prompt/{model}+{prompt}/{shard}-of-{shards}.log",
    conda:
        "../../envs/transformers.yaml"
    threads: lambda wildcards: settings.models[wildcards.model].threads or workflow.cores
    resources:
        mem_mb=lambda wildcards: settings.models[wildcards.model].mem_mb,
        runtime=1440,
    params:
        version=wiring.PROMPTING_VERSION,
        settings=run.prompting,
        orientation=run.orientation,
        # Not an output, because Snakemake deletes those when a job starts or fails.
        journal="results/journal",
    script:
        "../scripts/prompt.py"


rule parse:
    """Read the answers out of a system's replies."""
    input:
        replies=run.reply_shards,
    output:
        predictions="results/{dataset}/predictions/{model}+{prompt}/raw.parquet",
        counts="results/{dataset}/answers/{model}+{prompt}.json",
    log:
        "logs/{dataset}/parse/{model}+{prompt}.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=wiring.code("zeroshot/answers.py", "zeroshot/predictions.py"),
    script:
        "../scripts/parse.py"
