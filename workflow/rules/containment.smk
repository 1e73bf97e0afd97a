localrules:
    nearest_time,
    score_links,
    containment_tables,
    plot_containment,


rule nearest_time:
    """Put each event into the nearest time of its sentence, and score that floor."""
    input:
        "results/{dataset}/documents.jsonl",
    output:
        "results/{dataset}/supervised/nearest-time/scores.json",
    log:
        "logs/{dataset}/nearest_time.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=wiring.code(*wiring.SCORING, "sentences.py"),
    script:
        "../scripts/nearest_time.py"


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
        code=wiring.code(*wiring.SCORING, "supervised/oracle.py"),
        settings=extraction.reading,
        sizes=extraction.sizes,
    script:
        "../scripts/oracle.py"


rule score_links:
    """Score each seed's links under closure, in all and by distance."""
    input:
        documents="results/{dataset}/documents.jsonl",
        links=extraction.of_seeds("links.parquet"),
        records=extraction.of_seeds("record.json"),
        weights=rules.fetch_checkpoint.output[0],
    output:
        "results/{dataset}/supervised/{system}/scores.json",
    log:
        "logs/{dataset}/score_links/{system}.log",
    wildcard_constraints:
        system=placement.supervised("gpu", "cpu"),
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=wiring.code(*wiring.SCORING),
    script:
        "../scripts/score_links.py"


rule containment_tables:
    """Gather Dligach's Table 2, with the published figures, and the tables behind it."""
    input:
        floors=collect(rules.nearest_time.output, dataset=settings.datasets),
        scores=extraction.of_each("scores.json"),
        oracles=extraction.of_each("oracle.json"),
        chosen=extraction.of_each("chosen.json"),
    output:
        containment="results/report/containment.csv",
        containment_distance="results/report/containment_distance.csv",
        chunks="results/report/chunks.csv",
        tuning="results/report/tuning.csv",
        training="results/report/training.csv",
    log:
        "logs/report/containment_tables.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=wiring.code("report/containment.py", "report/dligach2022.csv"),
        paper_rows=extraction.paper_rows,
    script:
        "../scripts/containment_tables.py"


rule plot_containment:
    """Draw F1 by chunk size, and by the distance between container and item."""
    input:
        **rules.containment_tables.output,
    output:
        sizes=multiext("results/report/figures/{dataset}/containment/chunk-size", ".png", ".pdf"),
        distance=multiext("results/report/figures/{dataset}/containment/distance", ".png", ".pdf"),
    log:
        "logs/{dataset}/plot_containment.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=wiring.code("report/containment_figures.py", "report/figures.py"),
    script:
        "../scripts/plot_containment.py"
