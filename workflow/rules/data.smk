from tempre.corpora.downloads import maccrobat
from tempre.corpora.downloads import e3c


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
        commit=e3c.RELEASE.commit,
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
        digest=maccrobat.RELEASE.digest,
    script:
        "../scripts/download_maccrobat.py"


rule read_corpus:
    """Read a dataset's split into the common document format, and count it."""
    input:
        download=inputs.download,
        record=inputs.record("read_corpus"),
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
    script:
        "../scripts/read_corpus.py"


rule choose_pairs:
    """List the pairs to ask, from all of a dataset's pair sets, and tell what each rule reaches."""
    input:
        documents=paths.DOCUMENTS,
        record=inputs.record("choose_pairs"),
    output:
        asked=paths.ASKED_PAIRS,
        reach=paths.REACH,
    log:
        "logs/{dataset}/choose_pairs.log",
    localrule: True
    conda:
        inputs.choosing_environment
    resources:
        mem_mb=2000,
        runtime=30,
    script:
        "../scripts/choose_pairs.py"


rule gold_pairs:
    """Put the gold pairs and the asked ones in tables, with labels and distances but no text."""
    input:
        documents=paths.DOCUMENTS,
        asked=paths.ASKED_PAIRS,
        record=inputs.record("gold_pairs"),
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
    script:
        "../scripts/gold_pairs.py"
