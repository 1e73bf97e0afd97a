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
        replies=inputs.replies,
        prompt_inputs=inputs.prompt_inputs,
        record=inputs.record("browse_system"),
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
    script:
        "../scripts/browse_system.py"


rule browse:
    """Write the error browser's page. It shows the notes, so it lies outside the report."""
    input:
        systems=lambda wildcards: contents.of_compared(paths.BROWSER_DATA, wildcards.dataset),
        corpus=paths.CORPUS_COUNTS,
        record=inputs.record("browse"),
    output:
        page=paths.BROWSER_PAGE,
        link_style=paths.BROWSER_LINK_STYLE,
    log:
        "logs/{dataset}/browse.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/browse.py"
