rule fetch_checkpoint:
    """Download the checkpoint from which a system starts, and fix its revision."""
    output:
        "results/models/supervised/{system}.json",
    log:
        "logs/models/supervised/{system}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=240,
    params:
        source=extraction.source,
    script:
        "../scripts/fetch_checkpoint.py"


rule read_training:
    """Read the notes to learn from: train, and dev or a part of train."""
    input:
        download=run.datasets.download,
    output:
        train="results/{dataset}/training/train.jsonl",
        dev="results/{dataset}/training/dev.jsonl",
    log:
        "logs/{dataset}/read_training.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        version=(wiring.CORPUS_VERSION, wiring.TRAINING_VERSION),
        source=run.datasets.training,
    script:
        "../scripts/read_training.py"


rule read_unlabelled:
    """Read the notes for self-training."""
    input:
        download=run.datasets.download,
    output:
        "results/{dataset}/training/unlabelled.jsonl",
    log:
        "logs/{dataset}/read_unlabelled.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        version=(wiring.CORPUS_VERSION, wiring.TRAINING_VERSION),
        source=run.datasets.unlabelled,
    script:
        "../scripts/read_unlabelled.py"


rule examples:
    """Cut those notes into chunks of one size, in the system's own word pieces."""
    input:
        unpack(extraction.unlabelled),
        **rules.read_training.output,
        weights=rules.fetch_checkpoint.output[0],
    output:
        directory("results/{dataset}/supervised/{system}/examples/{size}"),
    log:
        "logs/{dataset}/examples/{system}/{size}.log",
    conda:
        "../../envs/supervised.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        version=wiring.TRAINING_VERSION,
        settings=extraction.reading,
    script:
        "../scripts/examples.py"


rule tune:
    """Train one point of the grid on train, and score its epochs and decodings on dev."""
    input:
        examples=extraction.trial_examples,
        dev=rules.read_training.output.dev,
        weights=rules.fetch_checkpoint.output[0],
    output:
        "results/{dataset}/supervised/{system}/trials/{trial}.json",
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
        version=wiring.TRAINING_VERSION,
        settings=extraction.tuning,
    script:
        "../scripts/tune.py"


rule choose_settings:
    """Take the settings with the best F1 on dev."""
    input:
        extraction.trials,
    output:
        "results/{dataset}/supervised/{system}/chosen.json",
    log:
        "logs/{dataset}/choose_settings/{system}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=500,
        runtime=10,
    params:
        grid=extraction.grid,
    script:
        "../scripts/choose_settings.py"


rule train:
    """Train with those settings on train and dev, from one seed."""
    input:
        examples=extraction.all_examples,
        chosen=rules.choose_settings.output[0],
        weights=rules.fetch_checkpoint.output[0],
    output:
        directory("results/{dataset}/supervised/{system}/seed-{seed}/model"),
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
        version=wiring.TRAINING_VERSION,
        settings=extraction.training,
    script:
        "../scripts/train.py"


rule predict:
    """Find the CONTAINS links of the scored notes, and count the outputs that were faulty."""
    input:
        model=rules.train.output[0],
        documents="results/{dataset}/documents.jsonl",
    output:
        links="results/{dataset}/supervised/{system}/seed-{seed}/links.parquet",
        outputs="results/{dataset}/supervised/{system}/seed-{seed}/outputs.jsonl",
        record="results/{dataset}/supervised/{system}/seed-{seed}/record.json",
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
        version=wiring.EXTRACTING_VERSION,
    script:
        "../scripts/predict.py"


rule classify:
    """Answer the asked pairs with a trained classifier, with a probability for each relation."""
    input:
        models=extraction.of_seeds("model"),
        documents="results/{dataset}/documents.jsonl",
        asked="results/{dataset}/pairs/asked.jsonl",
        weights=rules.fetch_checkpoint.output[0],
    output:
        predictions="results/{dataset}/predictions/{system}/raw.parquet",
        record="results/{dataset}/supervised/{system}/classifier.json",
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
        version=wiring.CLASSIFYING_VERSION,
    script:
        "../scripts/classify.py"


rule oracle:
    """Tell what share of the gold links each chunk size reaches, and score perfect outputs."""
    input:
        documents="results/{dataset}/documents.jsonl",
        weights=rules.fetch_checkpoint.output[0],
    output:
        "results/{dataset}/supervised/{system}/oracle.json",
    log:
        "logs/{dataset}/oracle/{system}.log",
    conda:
        "../../envs/supervised.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        version=wiring.TRAINING_VERSION,
        code=code_of("oracle"),
        settings=extraction.reading,
        sizes=extraction.sizes,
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
