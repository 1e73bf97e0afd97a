rule baselines:
    """Predict without reading the note, and score the nearest time as each event's container."""
    input:
        documents=paths.DOCUMENTS,
        gold=paths.GOLD_TABLE,
        asked=paths.ASKED_TABLE,
        record=inputs.record("baselines"),
    output:
        predictions=BASELINE_PREDICTIONS,
        nearest_time=paths.NEAREST_TIME_SCORES,
    log:
        "logs/{dataset}/baselines/fixed.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/baselines.py"


rule distance:
    """Answer with the label that other notes most often have at that distance in sentences."""
    input:
        download=inputs.download,
        documents=paths.DOCUMENTS,
        asked=paths.ASKED_TABLE,
        record=inputs.record("distance"),
    output:
        predictions=paths.fill(paths.RAW_PREDICTIONS, system="distance"),
        learned=paths.DISTANCE_BASELINE,
    log:
        "logs/{dataset}/baselines/distance.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/distance.py"


rule score_gold:
    """Measure the consistency of the gold labels themselves."""
    input:
        gold=paths.GOLD_TABLE,
        record=inputs.record("score_gold"),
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
    script:
        "../scripts/score_gold.py"
