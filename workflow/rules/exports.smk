# Made only when asked for, as in `tempre run exports`.
rule exports:
    input:
        reporting.of_prompted(paths.EXPORT),


rule export:
    """Put a system's predictions and provenance into one file that holds no note."""
    input:
        predictions=paths.RAW_PREDICTIONS,
        provenance=paths.PROVENANCE,
        answers=paths.ANSWER_COUNTS,
    output:
        paths.EXPORT,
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
