rule tables:
    """Gather every system's figures into the report's CSV files."""
    input:
        scores=collect(
            "results/{dataset}/scores/{variant}.json",
            dataset=settings.datasets,
            variant=run.variants,
        ),
        answers=collect(
            "results/{dataset}/answers/{system}.json",
            dataset=settings.datasets,
            system=settings.systems,
        ),
        corpora=collect("results/{dataset}/corpus.json", dataset=settings.datasets),
    output:
        scores="results/report/scores.csv",
        consistency="results/report/consistency.csv",
        distance="results/report/distance.csv",
        answers="results/report/answers.csv",
        corpora="results/report/corpora.csv",
    log:
        "logs/report/tables.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=wiring.code("report/tables.py"),
    script:
        "../scripts/tables.py"


rule plot_distance:
    """Draw a system's F1 by the distance between the mentions: Kougia's Figure 3."""
    input:
        system="results/{dataset}/scores/{system}/raw.json",
        floor="results/{dataset}/scores/majority/raw.json",
    output:
        multiext("results/report/figures/{dataset}/distance/{system}", ".png", ".pdf"),
    log:
        "logs/{dataset}/plot_distance/{system}.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=wiring.code("report/figures.py"),
    script:
        "../scripts/plot_distance.py"


rule page:
    """Put the tables and figures on one page that opens offline."""
    input:
        **rules.tables.output,
        figures=collect(
            "results/report/figures/{dataset}/distance/{system}.png",
            dataset=settings.datasets,
            system=[*settings.systems, "word-order"],
        ),
    output:
        "results/report/index.html",
    log:
        "logs/report/page.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=wiring.code("report/page.*"),
    script:
        "../scripts/page.py"
