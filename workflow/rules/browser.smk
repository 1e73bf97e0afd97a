from tempre.report.demo_notice import demo_datasets


# Made only when asked for, as in `tempre run errors`.
rule errors:
    input:
        collect(paths.BROWSER_PAGE, dataset=settings.datasets),


rule browse_system:
    """Gather what the error browser shows of one system: prompts, replies and triangles."""
    input:
        documents=paths.DOCUMENTS,
        gold=paths.GOLD_TABLE,
        predictions=paths.RAW_PREDICTIONS,
        replies=prompting.replies_of_system,
        prompt_inputs=prompting.prompt_inputs_of_system,
    output:
        directory(paths.BROWSER_DATA),
    log:
        "logs/{dataset}/browse/{system}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        code=code_of("browse_system"),
    script:
        "../scripts/browse_system.py"


rule browse:
    """Write the error browser's page. It shows the notes, so it lies outside the report."""
    input:
        reporting.browsed,
    output:
        paths.BROWSER_PAGE,
    log:
        "logs/{dataset}/browse.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=code_of("browse"),
        demos=demo_datasets(settings, run.base),
    script:
        "../scripts/browse.py"
