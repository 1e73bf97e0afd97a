localrules:
    tables,
    plot_distance,
    plot_passage,
    plot_triangles,
    page,


rule tables:
    """Gather every system's figures into the report's CSV files."""
    input:
        scores=run.scores,
        gold=collect("results/{dataset}/scores/gold.json", dataset=settings.datasets),
        answers=run.asked("results/{dataset}/answers/{system}.json"),
        provenance=run.asked("results/{dataset}/provenance/{system}.json"),
        corpora=collect("results/{dataset}/corpus.json", dataset=settings.datasets),
        reach=collect("results/{dataset}/pairs/reach.json", dataset=settings.datasets),
        imports=run.imports,
    output:
        scores="results/report/scores.csv",
        consistency="results/report/consistency.csv",
        enforcement="results/report/enforcement.csv",
        distance="results/report/distance.csv",
        answers="results/report/answers.csv",
        provenance="results/report/provenance.csv",
        corpora="results/report/corpora.csv",
        statistics="results/report/statistics.csv",
        candidates="results/report/candidates.csv",
        imports="results/report/imports.csv",
        composition="results/report/composition.csv",
        inverses="results/report/inverses.csv",
    log:
        "logs/report/tables.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=wiring.code("report/tables.py", "pairs/statistics.py", "relations.py"),
    script:
        "../scripts/tables.py"


rule plot_distance:
    """Draw a system's F1 by the distance between the mentions: Kougia's Figure 3."""
    input:
        system=run.drawn("results/{dataset}/scores/{system}/raw{on}.json"),
        floor=run.drawn("results/{dataset}/scores/majority/raw{on}.json"),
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


rule plot_passage:
    """Draw a passage with its gold relations and their timeline: Kougia's Figure 1."""
    input:
        run.quotable,
    output:
        multiext("results/report/figures/{dataset}/passage/gold", ".png", ".pdf"),
    log:
        "logs/{dataset}/plot_passage.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=wiring.code("report/diagrams.py", "report/examples.py", "report/figures.py"),
    script:
        "../scripts/plot_passage.py"


rule plot_triangles:
    """Draw a system's inconsistent triangles before and after the ILP: Kougia's Figure 2."""
    input:
        gold="results/{dataset}/pairs/gold.parquet",
        before="results/{dataset}/predictions/{system}/raw.parquet",
        after=run.drawn("results/{dataset}/predictions/{system}/ilp{on}.parquet"),
        documents=run.quotable,
    output:
        multiext("results/report/figures/{dataset}/triangles/{system}", ".png", ".pdf"),
    log:
        "logs/{dataset}/plot_triangles/{system}.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=wiring.code("report/diagrams.py", "report/examples.py", "report/figures.py"),
    script:
        "../scripts/plot_triangles.py"


rule page:
    """Put the tables and figures on one page that opens offline."""
    input:
        **rules.tables.output,
        **rules.containment_tables.output,
        figures=collect("results/report/figures/{figure}.png", figure=run.figures),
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
        code=wiring.code("report/page.py", "report/*.html"),
        missing=run.handover.missing,
    script:
        "../scripts/page.py"
