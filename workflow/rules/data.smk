rule download_e3c:
    """Fetch one language of E3C at the pinned commit."""
    output:
        directory("resources/e3c/{language}"),
    log:
        "logs/download/e3c-{language}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=500,
        runtime=30,
    params:
        commit=run.datasets.e3c_commit,
    script:
        "../scripts/download_e3c.py"


rule download_maccrobat:
    """Fetch the makers' archive of MACCROBAT, and check its digest."""
    output:
        directory("resources/maccrobat"),
    log:
        "logs/download/maccrobat.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=500,
        runtime=30,
    params:
        digest=run.datasets.maccrobat_digest,
    script:
        "../scripts/download_maccrobat.py"


rule read_corpus:
    """Read a dataset's split into the common document format, and count it."""
    input:
        download=run.datasets.download,
    output:
        documents=paths.DOCUMENTS,
        summary=paths.CORPUS_COUNTS,
    log:
        "logs/{dataset}/read_corpus.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        version=versions.CORPUS,
        source=run.datasets.source,
    script:
        "../scripts/read_corpus.py"


rule choose_pairs:
    """List the pairs to ask, from all of a dataset's pair sets, and tell what each rule reaches."""
    input:
        documents=paths.DOCUMENTS,
    output:
        asked=paths.ASKED_PAIRS,
        reach=paths.REACH,
    log:
        "logs/{dataset}/choose_pairs.log",
    localrule: True
    conda:
        run.datasets.choosing_environment
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        version=versions.PAIRS,
        settings=run.datasets.choosing,
    script:
        "../scripts/choose_pairs.py"


rule gold_pairs:
    """Put the gold pairs and the asked ones in tables, with labels and distances but no text."""
    input:
        documents=paths.DOCUMENTS,
        asked=paths.ASKED_PAIRS,
    output:
        gold=paths.GOLD_TABLE,
        asked=paths.ASKED_TABLE,
    log:
        "logs/{dataset}/gold_pairs.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=code_of("gold_pairs"),
        orientation=run.datasets.orientation,
    script:
        "../scripts/gold_pairs.py"


rule import_predictions:
    """Put a file of anyone's predictions onto the dataset's pairs, and count what does not fit."""
    input:
        documents=paths.DOCUMENTS,
        asked=paths.ASKED_TABLE,
    output:
        predictions=paths.RAW_PREDICTIONS,
        counts=paths.IMPORT_COUNTS,
    log:
        "logs/{dataset}/import/{system}.log",
    wildcard_constraints:
        system=run.datasets.imported,
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=code_of("import_predictions"),
        digest=run.datasets.predictions,
    script:
        "../scripts/import_predictions.py"
