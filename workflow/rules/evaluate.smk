rule floor:
    """Predict without reading the note, and score the nearest time as each event's container."""
    input:
        documents=paths.DOCUMENTS,
        gold=paths.GOLD_TABLE,
        asked=paths.ASKED_TABLE,
    output:
        predictions=BASELINE_PREDICTIONS,
        nearest_time=paths.fill(paths.CONTAINMENT_SCORES, system="nearest-time"),
    log:
        "logs/{dataset}/floor/fixed.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=code_of("floor"),
    script:
        "../scripts/floor.py"


rule score:
    """Measure F1, the official scores, consistency and F1 by distance, for all variants."""
    input:
        reporting.scoring.inputs,
    output:
        scores=reporting.scoring.scores,
        derived=reporting.scoring.derived,
    log:
        "logs/report/score.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    threads: 8
    resources:
        mem_mb=lambda wildcards, threads: 1000 * threads,
        runtime=120,
    params:
        code=code_of("score"),
        results=reporting.scoring.results,
        known=".snakemake/tempre/scores",
    script:
        "../scripts/score.py"


rule score_gold:
    """Measure the consistency of the gold labels themselves."""
    input:
        paths.GOLD_TABLE,
    output:
        paths.GOLD_SCORES,
    log:
        "logs/{dataset}/score/gold.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=240,
    params:
        code=code_of("score_gold"),
        time_limit=settings.enforce.time_limit,
    script:
        "../scripts/score_gold.py"


rule analyse:
    """Put intervals on all systems' scores, test their differences, and break down their errors."""
    input:
        documents=paths.DOCUMENTS,
        gold=paths.GOLD_TABLE,
        asked=paths.ASKED_TABLE,
        predictions=reporting.all_predictions,
    output:
        paths.ANALYSIS,
    log:
        "logs/{dataset}/analyse.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        code=code_of("analyse"),
        scored=reporting.scored,
    script:
        "../scripts/analyse.py"
