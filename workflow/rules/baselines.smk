# A file of predictions can have the name `distance` in another dataset.
ruleorder: distance > import_predictions


rule distance:
    """Answer with train's commonest label for the number of sentences between the mentions."""
    input:
        download=run.datasets.download,
        documents=paths.DOCUMENTS,
        asked=paths.ASKED_TABLE,
    output:
        predictions=paths.fill(paths.RAW_PREDICTIONS, system="distance"),
        record=paths.DISTANCE_BASELINE,
    log:
        "logs/{dataset}/floor/distance.log",
    wildcard_constraints:
        dataset=reporting.with_distance,
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=code_of("distance"),
        source=run.datasets.training,
    script:
        "../scripts/distance.py"
