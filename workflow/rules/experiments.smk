rule choose_notes:
    """Choose the training notes of a transfer, a fold, or a point on a learning curve."""
    input:
        downloads=training.downloads,
        record=inputs.record("choose_notes"),
    output:
        train=paths.OWN_TRAIN_NOTES,
        dev=paths.OWN_DEV_NOTES,
        about=paths.OWN_NOTES_RECORD,
    log:
        "logs/{dataset}/choose_notes/{system}.log",
    wildcard_constraints:
        system=placement.supervised("gpu", "cpu"),
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/choose_notes.py"


rule score_repeats:
    """Score each seed of a trained system, and each point of its learning curve."""
    input:
        answers=training.repeats,
        documents=paths.DOCUMENTS,
        gold=paths.GOLD_TABLE,
        asked=paths.ASKED_TABLE,
        counts=paths.NOTE_COUNTS,
        record=inputs.record("score_repeats"),
    output:
        paths.REPEAT_SCORES,
    log:
        "logs/{dataset}/score_repeats/{system}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=30,
    script:
        "../scripts/score_repeats.py"


rule ensemble:
    """Answer with the mean of several systems' probabilities."""
    input:
        members=inputs.members,
        asked=paths.ASKED_TABLE,
        record=inputs.record("ensemble"),
    output:
        predictions=paths.RAW_PREDICTIONS,
        facts=paths.ENSEMBLE_RECORD,
    log:
        "logs/{dataset}/ensemble/{system}.log",
    wildcard_constraints:
        system=any_of(settings.ensembles),
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/ensemble.py"
