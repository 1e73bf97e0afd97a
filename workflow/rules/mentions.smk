rule tag:
    """Find the mentions of the scored notes, and let each classifier order those and gold's."""
    input:
        models=supervised.of_seeds(paths.TRAINED_MODEL),
        classifiers=supervised.classifier_models,
        documents=paths.DOCUMENTS,
        weights=rules.fetch_checkpoint.output[0],
    output:
        tagged=paths.TAGGED_NOTES,
        ordered=directory(paths.TAGGER_ORDERINGS),
        record=paths.TAGGER_RECORD,
    log:
        "logs/{dataset}/tag/{system}.log",
    wildcard_constraints:
        system=placement.supervised("gpu"),
    conda:
        "../../envs/supervised.yaml"
    threads: placement.threads
    resources:
        **placement.with_gpus,
    params:
        version=(versions.TAGGING, versions.CLASSIFYING),
        classifiers=supervised.classifier_folders,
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
        **rules.read_training.output,
        documents=paths.DOCUMENTS,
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
    params:
        code=code_of("score_tagger"),
        settings=settings.enforce.model_dump(include={"solver", "time_limit"}),
    script:
        "../scripts/score_tagger.py"
