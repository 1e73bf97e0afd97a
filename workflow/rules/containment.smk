rule score_links:
    """Score each seed's links under closure, in all and by distance."""
    input:
        documents="results/{dataset}/documents.jsonl",
        links=extraction.of_seeds("links.parquet"),
        records=extraction.of_seeds("record.json"),
        weights="results/models/supervised/{system}.json",
    output:
        "results/{dataset}/supervised/{system}/scores.json",
    log:
        "logs/{dataset}/score_links/{system}.log",
    wildcard_constraints:
        system=placement.supervised("gpu", "cpu"),
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=code_of("score_links"),
    script:
        "../scripts/score_links.py"
