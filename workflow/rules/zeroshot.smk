# Compute nodes may have no internet, so downloads and API calls stay where the run was started.
rule fetch_model:
    """Download a model's weights once, and fix the revision that every job uses."""
    input:
        record=inputs.record("fetch_model"),
    output:
        update(paths.WEIGHTS),
    log:
        "logs/models/{model}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=240,
    script:
        "../scripts/fetch_model.py"


rule prompt_material:
    """Read a prompt's own template, and choose its examples from the training split."""
    input:
        download=inputs.download,
        record=inputs.record("prompt_material"),
    output:
        paths.PROMPT_INPUTS,
    log:
        "logs/{dataset}/prompt_material/{prompt}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/prompt_material.py"


rule due_prompts:
    """List the prompts and datasets that this run asks of the models with weights.

    It chooses the examples itself, so that no model waits for a prompt that has too few.
    """
    input:
        notes=prompting.notes,
        run=paths.NEW_RUN,
    output:
        directory(paths.DUE_PROMPTS),
    log:
        "logs/due_prompts.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        due=prompting.due,
    script:
        "../scripts/due_prompts.py"


rule prompt:
    """Ask a model all due prompts about one shard of each dataset, and load it at most once.

    The journal is no output, because Snakemake deletes those when a job starts or fails.
    """
    input:
        due=paths.DUE_PROMPTS,
        weights=paths.WEIGHTS,
        run=paths.NEW_RUN,
    output:
        touch(paths.SHARD_DONE),
    log:
        "logs/models/{model}/{shard}-of-{shards}.log",
    wildcard_constraints:
        model=placement.models("gpu"),
    conda:
        inputs.model_environment
    threads: placement.threads
    resources:
        **placement.with_gpus,
        server_turn=placement.server_turn,
    script:
        "../scripts/prompt_shard.py"


use rule prompt as prompt_cpu with:
    wildcard_constraints:
        model=placement.models("cpu"),
    resources:
        **placement.without_gpus,


rule replies:
    """Take one prompt's replies from the job that asked the model, or fail with its error.

    Its script and record are those of the stage `prompt`, since for an API it does the asking.
    """
    input:
        documents=paths.DOCUMENTS,
        asked=paths.ASKED_PAIRS,
        prompt_inputs=inputs.prompt_inputs,
        weights=paths.WEIGHTS,
        record=prompting.record,
    output:
        paths.of_prompted(paths.REPLIES),
    log:
        "logs/{dataset}/prompt/{model}+{prompt}/{shard}-of-{shards}.log",
    wildcard_constraints:
        model=placement.models("gpu", "cpu"),
    localrule: True
    conda:
        inputs.model_environment
    resources:
        mem_mb=2000,
    script:
        "../scripts/prompt.py"


# An API loads nothing, so each prompt's own job asks it.
use rule replies as prompt_api with:
    wildcard_constraints:
        model=placement.models("api"),
    localrule: True
    # It only waits, and must not hold up a model that wants every core.
    threads: 0
    resources:
        **placement.api_turns,
        mem_mb=placement.setting("mem_mb"),


rule provenance:
    """Record where a system's replies came from, and what they cost."""
    input:
        documents=paths.DOCUMENTS,
        weights=paths.WEIGHTS,
        replies=inputs.replies,
        prompt_inputs=inputs.prompt_inputs,
        record=inputs.record("provenance"),
    output:
        paths.of_prompted(paths.PROVENANCE),
    log:
        "logs/{dataset}/provenance/{model}+{prompt}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/provenance.py"


rule parse:
    """Read the answers out of a system's replies."""
    input:
        replies=inputs.replies,
        asked=paths.ASKED_TABLE,
        record=inputs.record("parse"),
    output:
        predictions=paths.of_prompted(paths.RAW_PREDICTIONS),
        counts=paths.of_prompted(paths.ANSWER_COUNTS),
    log:
        "logs/{dataset}/parse/{model}+{prompt}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/parse.py"


rule symmetry:
    """Compare what a system said of each pair in its two directions."""
    input:
        replies=inputs.replies,
        asked=paths.ASKED_TABLE,
        record=inputs.record("symmetry"),
    output:
        paths.of_prompted(paths.SYMMETRY),
    log:
        "logs/{dataset}/symmetry/{model}+{prompt}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/symmetry.py"
