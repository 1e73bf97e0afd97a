localrules:
    download_e3c,
    read_corpus,
    gold_pairs,


rule download_e3c:
    """Fetch one language of E3C at the pinned commit."""
    output:
        directory("resources/e3c/{language}"),
    log:
        "logs/download/e3c-{language}.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=500,
        runtime=30,
    params:
        commit=wiring.E3C_COMMIT,
    script:
        "../scripts/download_e3c.py"


rule read_corpus:
    """Read a dataset's split into the common document format, and count it."""
    input:
        download=run.download,
    output:
        documents="results/{dataset}/documents.jsonl",
        summary="results/{dataset}/corpus.json",
    log:
        "logs/{dataset}/read_corpus.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        version=wiring.CORPUS_VERSION,
        source=run.corpus_source,
    script:
        "../scripts/read_corpus.py"


rule gold_pairs:
    """List the annotated pairs with their labels and distances, without text."""
    input:
        documents="results/{dataset}/documents.jsonl",
    output:
        "results/{dataset}/pairs/gold.parquet",
    log:
        "logs/{dataset}/gold_pairs.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=wiring.code("pairs/gold.py", "pairs/table.py", "documents.py"),
        orientation=run.orientation,
    script:
        "../scripts/gold_pairs.py"
