from tempre.report.demo_notice import demo_datasets


rule tables:
    """Gather every system's figures into the report's CSV files, and lay out the papers' tables."""
    input:
        scores=reporting.scores,
        gold=collect(paths.GOLD_SCORES, dataset=settings.datasets),
        analyses=collect(paths.ANALYSIS, dataset=settings.datasets),
        symmetries=reporting.symmetries,
        answers=reporting.of_prompted(paths.ANSWER_COUNTS),
        provenance=reporting.of_prompted(paths.PROVENANCE),
        corpora=collect(paths.CORPUS_COUNTS, dataset=settings.datasets),
        reach=collect(paths.REACH, dataset=settings.datasets),
        imports=reporting.imports,
        classifiers=supervised.classifiers,
        taggers=supervised.taggers,
        baselines=reporting.distance_baselines,
        nearest_times=collect(rules.floor.output.nearest_time, dataset=settings.datasets),
        links=supervised.of_containment(paths.CONTAINMENT_SCORES),
        oracles=supervised.of_containment(paths.ORACLE),
        chosen=supervised.choices,
    output:
        **{name: report(path, category="Tables") for name, path in TABLES.items()},
        paper=report(
            directory(paths.PAPER_TABLES),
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
        paper_rows=supervised.paper_rows,
        demos=demo_datasets(settings, run.base),
    script:
        "../scripts/tables.py"


rule plot:
    """Draw the figures of results, with Kougia's passage and triangles among them."""
    input:
        tables=TABLES.values(),
        examples=reporting.examples,
    output:
        report(figure_files(run.drawn, ["png"]), category="Figures"),
        figure_files(run.drawn, ["pdf"]),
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
        report(figure_files(reporting.prompts, ["png"]), category="Figures"),
        figure_files(reporting.prompts, ["pdf"]),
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
        tables=TABLES.values(),
        paper=paths.PAPER_TABLES,
        figures=figure_files(run.figures, ["png"]),
        linked_figures=figure_files(run.figures, ["pdf"]),
    output:
        report(paths.REPORT_PAGE, category="Report"),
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
        figure_files(run.figures),
