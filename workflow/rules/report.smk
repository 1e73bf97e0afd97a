FIGURES = contents.figures([name for name, each in settings.datasets.items() if each.is_public])


rule store_config:
    """Store the config with the results, so that the report needs nothing outside their folder."""
    input:
        record=inputs.record("store_config"),
    output:
        paths.CONFIG,
    log:
        "logs/report/store_config.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=500,
        runtime=10,
    script:
        "../scripts/store_config.py"


rule report:
    """Score all systems, and write the tables, the figures and the page."""
    input:
        contents.inputs,
        lambda wildcards: hooks.announce_ranking("planned"),
        config=paths.CONFIG,
        record=inputs.record("report"),
    output:
        report(paths.REPORT_PAGE, category="Report"),
        report([*TABLES.values()], category="Tables"),
        report(
            directory(paths.PAPER_TABLES),
            patterns=["{table}.csv", "{table}.tex"],
            category="The papers' tables",
        ),
        report(figure_files(FIGURES, "png"), category="Figures"),
        figure_files(FIGURES, "pdf"),
        paths.REPORT_CONFIG,
        paths.RANKING,
        contents.derived,
    log:
        "logs/report/report.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    threads: 8
    resources:
        mem_mb=lambda wildcards, threads: 1000 * threads,
        runtime=180,
    script:
        "../scripts/report.py"


rule figures:
    """Write the report from the stored results. It has no inputs, so no other rule runs for it."""
    log:
        "logs/report/figures.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    threads: 8
    resources:
        mem_mb=lambda wildcards, threads: 1000 * threads,
        runtime=180,
    params:
        is_redundant=lambda wildcards: hooks.has_report(importing.own_jobs(workflow.dag.jobs)),
    script:
        "../scripts/figures.py"
