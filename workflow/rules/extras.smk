# Made only when asked for, as in `tempre run errors exports`.
rule exports:
    input:
        reporting.asked("results/{dataset}/exports/{system}.parquet"),


rule export:
    """Put a system's predictions and provenance into one file that holds no note."""
    input:
        predictions="results/{dataset}/predictions/{system}/raw.parquet",
        provenance="results/{dataset}/provenance/{system}.json",
        answers="results/{dataset}/answers/{system}.json",
    output:
        "results/{dataset}/exports/{system}.parquet",
    log:
        "logs/{dataset}/export/{system}.log",
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=code_of("export"),
    script:
        "../scripts/export.py"


rule errors:
    input:
        collect("results/{dataset}/errors/index.html", dataset=settings.datasets),


rule browse_system:
    """Gather what the error browser shows of one system: prompts, replies and triangles."""
    input:
        documents="results/{dataset}/documents.jsonl",
        gold="results/{dataset}/pairs/gold.parquet",
        predictions="results/{dataset}/predictions/{system}/raw.parquet",
        replies=prompting.replies_of_system,
        material=prompting.material_of_system,
    output:
        directory("results/{dataset}/errors/systems/{system}"),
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
        "results/{dataset}/errors/index.html",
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
    script:
        "../scripts/browse.py"
