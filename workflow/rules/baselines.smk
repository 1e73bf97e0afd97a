# A file of predictions can have the name `distance` in another dataset.
ruleorder: distance > import_predictions


rule distance:
    """Answer with train's commonest label for the number of sentences between the mentions."""
    input:
        download=run.datasets.download,
        documents="results/{dataset}/documents.jsonl",
        asked="results/{dataset}/pairs/asked.parquet",
    output:
        predictions="results/{dataset}/predictions/distance/raw.parquet",
        record="results/{dataset}/pairs/distance.json",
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
