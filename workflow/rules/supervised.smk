rule fetch_checkpoint:
    """Download the checkpoint from which a system starts, and fix its revision."""
    input:
        record=inputs.record("fetch_checkpoint"),
    output:
        update(paths.CHECKPOINT),
    log:
        "logs/models/supervised/{system}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=240,
    script:
        "../scripts/fetch_checkpoint.py"


rule read_training:
    """Read the notes to learn from: train, and dev or a part of train."""
    input:
        download=inputs.download,
        record=inputs.record("read_training"),
    output:
        train=paths.TRAIN_NOTES,
        dev=paths.DEV_NOTES,
    log:
        "logs/{dataset}/read_training.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/read_training.py"


rule read_unlabelled:
    """Read the notes for self-training."""
    input:
        download=inputs.download,
        record=inputs.record("read_unlabelled"),
    output:
        paths.UNLABELLED_NOTES,
    log:
        "logs/{dataset}/read_unlabelled.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/read_unlabelled.py"


rule count_notes:
    """Count the notes from which a system learns."""
    input:
        training.notes_of_folds,
        record=inputs.record("count_notes"),
    output:
        paths.NOTE_COUNTS,
    log:
        "logs/{dataset}/count_notes/{system}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/count_notes.py"


rule examples:
    """Cut those notes into chunks of one size, in the system's own word pieces."""
    input:
        unpack(training.notes),
        weights=training.checkpoint,
        record=inputs.record("examples"),
    output:
        directory(paths.EXAMPLES),
    log:
        "logs/{dataset}/examples/{system}/{size}.log",
    wildcard_constraints:
        system=placement.supervised("gpu", "cpu"),
    conda:
        "../../envs/supervised.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    script:
        "../scripts/examples.py"


rule tune:
    """Train one point of the grid on train, and score its epochs and decodings on dev."""
    input:
        unpack(training.notes),
        examples=training.examples,
        weights=training.checkpoint,
        record=inputs.record("tune"),
    output:
        paths.TRIAL,
    log:
        "logs/{dataset}/tune/{system}/{trial}.log",
    wildcard_constraints:
        system=placement.supervised("gpu"),
    conda:
        "../../envs/supervised.yaml"
    threads: placement.threads
    resources:
        **placement.with_gpus,
    script:
        "../scripts/tune.py"


rule choose_settings:
    """Take the settings with the best F1 on dev."""
    input:
        trials=training.trials,
        record=inputs.record("choose_settings"),
    output:
        paths.CHOSEN_SETTINGS,
    log:
        "logs/{dataset}/choose_settings/{system}.log",
    wildcard_constraints:
        system=placement.supervised("gpu", "cpu"),
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=500,
        runtime=10,
    script:
        "../scripts/choose_settings.py"


rule train:
    """Train with those settings on train and dev, from one seed."""
    input:
        unpack(training.notes),
        examples=training.examples,
        chosen=training.chosen,
        weights=training.checkpoint,
        record=inputs.record("train"),
    output:
        directory(paths.TRAINED_MODEL),
    log:
        "logs/{dataset}/train/{system}/seed-{seed}.log",
    wildcard_constraints:
        system=placement.supervised("gpu"),
    conda:
        "../../envs/supervised.yaml"
    threads: placement.threads
    resources:
        **placement.with_gpus,
    script:
        "../scripts/train.py"


rule predict:
    """Find the CONTAINS links of the scored notes, and count the outputs that were faulty."""
    input:
        models=training.models,
        documents=paths.DOCUMENTS,
        record=inputs.record("predict"),
    output:
        links=paths.CONTAINMENT_LINKS,
        outputs=paths.CONTAINMENT_OUTPUTS,
        facts=paths.CONTAINMENT_RECORD,
    log:
        "logs/{dataset}/predict/{system}/seed-{seed}.log",
    wildcard_constraints:
        system=placement.supervised("gpu"),
    conda:
        "../../envs/supervised.yaml"
    threads: placement.threads
    resources:
        **placement.with_gpus,
    script:
        "../scripts/predict.py"


rule classify:
    """Answer the asked pairs with a trained classifier, with a probability for each relation."""
    input:
        models=training.models,
        documents=paths.DOCUMENTS,
        asked=paths.ASKED_PAIRS,
        weights=training.checkpoint,
        record=inputs.record("classify"),
    output:
        predictions=paths.RAW_PREDICTIONS,
        facts=paths.CLASSIFIER_RECORD,
    log:
        "logs/{dataset}/classify/{system}.log",
    wildcard_constraints:
        system=placement.classifiers("gpu"),
    conda:
        "../../envs/supervised.yaml"
    threads: placement.threads
    resources:
        **placement.with_gpus,
    script:
        "../scripts/classify.py"


rule oracle:
    """Tell what share of the gold links each chunk size reaches, and score perfect outputs."""
    input:
        documents=paths.DOCUMENTS,
        weights=training.checkpoint,
        record=inputs.record("oracle"),
    output:
        paths.ORACLE,
    log:
        "logs/{dataset}/oracle/{system}.log",
    conda:
        "../../envs/supervised.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    script:
        "../scripts/oracle.py"


use rule tune as tune_cpu with:
    wildcard_constraints:
        system=placement.supervised("cpu"),
    resources:
        **placement.without_gpus,


use rule train as train_cpu with:
    wildcard_constraints:
        system=placement.supervised("cpu"),
    resources:
        **placement.without_gpus,


use rule predict as predict_cpu with:
    wildcard_constraints:
        system=placement.supervised("cpu"),
    resources:
        **placement.without_gpus,


use rule classify as classify_cpu with:
    wildcard_constraints:
        system=placement.classifiers("cpu"),
    resources:
        **placement.without_gpus,


placement.share_profile("classify", like="predict")
placement.share_profile("classify_cpu", like="predict_cpu")
