rule tag:
    """Find the mentions of the scored notes, and let each classifier order those and gold's."""
    input:
        models=training.models,
        classifiers=training.classifier_models,
        documents=paths.DOCUMENTS,
        weights=training.checkpoint,
        record=inputs.record("tag"),
    output:
        tagged=paths.TAGGED_NOTES,
        ordered=directory(paths.TAGGER_ORDERINGS),
        facts=paths.TAGGER_RECORD,
    log:
        "logs/{dataset}/tag/{system}.log",
    wildcard_constraints:
        system=placement.supervised("gpu"),
    conda:
        "../../envs/supervised.yaml"
    threads: placement.threads
    resources:
        **placement.with_gpus,
    script:
        "../scripts/tag.py"


use rule tag as tag_cpu with:
    wildcard_constraints:
        system=placement.supervised("cpu"),
    resources:
        **placement.without_gpus,


placement.share_profile("tag", like="predict")
placement.share_profile("tag_cpu", like="predict_cpu")


rule score_tagger:
    """Score a tagger's spans beside a dictionary's, and the relations between its mentions."""
    input:
        **rules.tag.output,
        notes=training.notes_of_folds,
        models=training.models,
        documents=paths.DOCUMENTS,
        record=inputs.record("score_tagger"),
    output:
        paths.TAGGER_SCORES,
    log:
        "logs/{dataset}/score_tagger/{system}.log",
    conda:
        "../../envs/tempre.yaml"
    threads: settings.enforce.threads
    resources:
        mem_mb=lambda wildcards, threads: 2000 * threads,
        runtime=240,
    script:
        "../scripts/score_tagger.py"
