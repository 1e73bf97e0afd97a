rule score_links:
    """Score each seed's links under closure, in all and by distance."""
    input:
        documents=paths.DOCUMENTS,
        links=training.of_seeds(paths.CONTAINMENT_LINKS),
        facts=training.of_seeds(paths.CONTAINMENT_RECORD),
        weights=training.checkpoint,
        record=inputs.record("score_links"),
    output:
        paths.CONTAINMENT_SCORES,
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
    script:
        "../scripts/score_links.py"
