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


rule prompt:
    """Ask a model about the pairs of one shard, taking from the journal what it already has.

    The journal is no output, because Snakemake deletes those when a job starts or fails.
    """
    input:
        documents=paths.DOCUMENTS,
        asked=paths.ASKED_PAIRS,
        prompt_inputs=inputs.prompt_inputs,
        weights=paths.WEIGHTS,
        record=inputs.record("prompt"),
    output:
        paths.of_prompted(paths.REPLIES),
    log:
        "logs/{dataset}/prompt/{model}+{prompt}/{shard}-of-{shards}.log",
    wildcard_constraints:
        model=placement.models("gpu"),
    conda:
        inputs.model_environment
    threads: placement.threads
    resources:
        **placement.with_gpus,
        server_turn=placement.server_turn,
    script:
        "../scripts/prompt.py"


use rule prompt as prompt_cpu with:
    wildcard_constraints:
        model=placement.models("cpu"),
    resources:
        **placement.without_gpus,


use rule prompt as prompt_api with:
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
