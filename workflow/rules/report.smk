rule tables:
    """Gather every system's figures into the report's CSV files, and lay out the papers' tables."""
    input:
        scores=reporting.scores,
        gold=collect("results/{dataset}/scores/gold.json", dataset=settings.datasets),
        analyses=collect("results/{dataset}/analysis.json", dataset=settings.datasets),
        symmetries=reporting.symmetries,
        answers=reporting.asked("results/{dataset}/answers/{system}.json"),
        provenance=reporting.asked("results/{dataset}/provenance/{system}.json"),
        corpora=collect("results/{dataset}/corpus.json", dataset=settings.datasets),
        reach=collect("results/{dataset}/pairs/reach.json", dataset=settings.datasets),
        imports=reporting.imports,
        classifiers=extraction.classifiers,
        taggers=extraction.taggers,
        baselines=reporting.distance_baselines,
        floors=collect(rules.floor.output.nearest_time, dataset=settings.datasets),
        links=extraction.of_each("scores.json"),
        oracles=extraction.of_each("oracle.json"),
        chosen=extraction.choices,
    output:
        **{name: report(path, category="Tables") for name, path in wiring.TABLES.items()},
        paper=report(
            directory("results/report/paper"),
            patterns=["{table}.csv", "{table}.tex"],
            category="The papers' tables",
        ),
    log:
        "logs/report/tables.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=code_of("tables"),
        paper_rows=extraction.paper_rows,
    script:
        "../scripts/tables.py"


rule plot:
    """Draw the figures of results, with Kougia's passage and triangles among them."""
    input:
        tables=wiring.TABLES.values(),
        examples=reporting.examples,
    output:
        report(files(run.drawn, ["png"]), category="Figures"),
        files(run.drawn, ["pdf"]),
    log:
        "logs/report/plot.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    threads: 8
    resources:
        mem_mb=lambda wildcards, threads: 1000 * threads,
        runtime=30,
    params:
        code=code_of("plot"),
        figures=run.drawn,
        quotable=reporting.quotable,
    script:
        "../scripts/plot.py"


rule plot_prompts:
    """Show each prompt on an invented sentence: Kougia's Figure 4."""
    output:
        report(files(reporting.prompts, ["png"]), category="Figures"),
        files(reporting.prompts, ["pdf"]),
    log:
        "logs/report/plot_prompts.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=code_of("plot_prompts"),
        prompts=prompting.wordings,
    script:
        "../scripts/plot_prompts.py"


rule page:
    """Put the tables and figures on one page that opens offline."""
    input:
        tables=wiring.TABLES.values(),
        figures=files(run.figures, ["png"]),
    output:
        report("results/report/index.html", category="Report"),
    log:
        "logs/report/page.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=code_of("page"),
        missing=run.handover.missing,
    script:
        "../scripts/page.py"


rule figures:
    """The whole report from stored predictions. With this target, no rule can run a model."""
    input:
        rules.page.output,
        rules.tables.output,
        files(run.figures),
