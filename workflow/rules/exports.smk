# An imported system can be named like one that asks a model.
ruleorder: import_predictions > parse


rule import_predictions:
    """Put a file of anyone's predictions onto the dataset's pairs, and count what does not fit."""
    input:
        documents=paths.DOCUMENTS,
        asked=paths.ASKED_TABLE,
        record=inputs.record("import_predictions"),
    output:
        predictions=paths.RAW_PREDICTIONS,
        counts=paths.IMPORT_COUNTS,
    log:
        "logs/{dataset}/import/{system}.log",
    wildcard_constraints:
        system=inputs.imported("pairs"),
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/import_predictions.py"


rule import_trained:
    """Score the export of a CONTAINS system or a tagger on the dataset's notes."""
    input:
        documents=paths.DOCUMENTS,
        record=inputs.record("import_trained"),
    output:
        paths.TRAINED_IMPORT,
    log:
        "logs/{dataset}/import/trained/{system}.log",
    wildcard_constraints:
        system=inputs.imported("links", "mentions"),
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=2000,
        runtime=240,
    script:
        "../scripts/import_trained.py"


# Made only when asked for, as in `tempre run exports`.
rule exports:
    input:
        [file_of(each, paths.EXPORT) for each in inputs.exported],


rule export:
    """Put a system's predictions and its description into one file that holds no note."""
    input:
        unpack(lambda wildcards: contents.exported(Job(run, wildcards).system)),
        documents=paths.DOCUMENTS,
        record=inputs.record("export"),
    output:
        paths.EXPORT,
    log:
        "logs/{dataset}/export/{system}.log",
    wildcard_constraints:
        system=any_of(each.name for each in inputs.exported),
    localrule: True
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/export.py"
