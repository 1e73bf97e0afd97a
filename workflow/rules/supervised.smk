rule fetch_checkpoint:
    """Download the checkpoint from which a system starts, and fix its revision."""
    output:
        paths.CHECKPOINT,
    log:
        "logs/models/supervised/{system}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=240,
    params:
        source=supervised.source,
    script:
        "../scripts/fetch_checkpoint.py"


rule read_training:
    """Read the notes to learn from: train, and dev or a part of train."""
    input:
        download=run.datasets.download,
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
    params:
        version=(versions.CORPUS, versions.TRAINING),
        source=run.datasets.training,
    script:
        "../scripts/read_training.py"


rule read_unlabelled:
    """Read the notes for self-training."""
    input:
        download=run.datasets.download,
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
    params:
        version=(versions.CORPUS, versions.TRAINING),
        source=run.datasets.unlabelled,
    script:
        "../scripts/read_unlabelled.py"


rule examples:
    """Cut those notes into chunks of one size, in the system's own word pieces."""
    input:
        unpack(supervised.unlabelled),
        **rules.read_training.output,
        weights=rules.fetch_checkpoint.output[0],
    output:
        directory(paths.EXAMPLES),
    log:
        "logs/{dataset}/examples/{system}/{size}.log",
    conda:
        "../../envs/supervised.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        version=versions.TRAINING,
        settings=supervised.reading,
    script:
        "../scripts/examples.py"


rule tune:
    """Train one point of the grid on train, and score its epochs and decodings on dev."""
    input:
        examples=supervised.trial_examples,
        dev=rules.read_training.output.dev,
        weights=rules.fetch_checkpoint.output[0],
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
    params:
        version=versions.TRAINING,
        settings=supervised.tuning,
    script:
        "../scripts/tune.py"


rule choose_settings:
    """Take the settings with the best F1 on dev."""
    input:
        supervised.trials,
    output:
        paths.CHOSEN_SETTINGS,
    log:
        "logs/{dataset}/choose_settings/{system}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=500,
        runtime=10,
    params:
        grid=supervised.grid,
    script:
        "../scripts/choose_settings.py"


rule train:
    """Train with those settings on train and dev, from one seed."""
    input:
        examples=supervised.all_examples,
        chosen=rules.choose_settings.output[0],
        weights=rules.fetch_checkpoint.output[0],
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
    params:
        version=versions.TRAINING,
        settings=supervised.training,
    script:
        "../scripts/train.py"


rule predict:
    """Find the CONTAINS links of the scored notes, and count the outputs that were faulty."""
    input:
        model=rules.train.output[0],
        documents=paths.DOCUMENTS,
    output:
        links=paths.CONTAINMENT_LINKS,
        outputs=paths.CONTAINMENT_OUTPUTS,
        record=paths.CONTAINMENT_RECORD,
    log:
        "logs/{dataset}/predict/{system}/seed-{seed}.log",
    wildcard_constraints:
        system=placement.supervised("gpu"),
    conda:
        "../../envs/supervised.yaml"
    threads: placement.threads
    resources:
        **placement.with_gpus,
    params:
        version=versions.CONTAINMENT,
    script:
        "../scripts/predict.py"


rule classify:
    """Answer the asked pairs with a trained classifier, with a probability for each relation."""
    input:
        models=supervised.of_seeds(paths.TRAINED_MODEL),
        documents=paths.DOCUMENTS,
        asked=paths.ASKED_PAIRS,
        weights=rules.fetch_checkpoint.output[0],
    output:
        predictions=paths.RAW_PREDICTIONS,
        record=paths.CLASSIFIER_RECORD,
    log:
        "logs/{dataset}/classify/{system}.log",
    wildcard_constraints:
        system=placement.classifiers("gpu"),
    conda:
        "../../envs/supervised.yaml"
    threads: placement.threads
    resources:
        **placement.with_gpus,
    params:
        version=versions.CLASSIFYING,
    script:
        "../scripts/classify.py"


rule oracle:
    """Tell what share of the gold links each chunk size reaches, and score perfect outputs."""
    input:
        documents=paths.DOCUMENTS,
        weights=rules.fetch_checkpoint.output[0],
    output:
        paths.ORACLE,
    log:
        "logs/{dataset}/oracle/{system}.log",
    conda:
        "../../envs/supervised.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        version=versions.TRAINING,
        code=code_of("oracle"),
        settings=supervised.reading,
        sizes=supervised.sizes,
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
