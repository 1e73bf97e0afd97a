rule floor:
    """Predict without reading the note."""
    input:
        gold="results/{dataset}/pairs/gold.parquet",
    output:
        "results/{dataset}/predictions/{floor}/raw.parquet",
    log:
        "logs/{dataset}/floor/{floor}.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=wiring.code("evaluation/floors.py"),
    script:
        "../scripts/floor.py"


rule fallback:
    """Use word order for the pairs where a system said yes to nothing."""
    input:
        gold="results/{dataset}/pairs/gold.parquet",
        predictions="results/{dataset}/predictions/{system}/raw.parquet",
    output:
        "results/{dataset}/predictions/{system}/fallback.parquet",
    log:
        "logs/{dataset}/fallback/{system}.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=wiring.code("evaluation/floors.py"),
    script:
        "../scripts/fallback.py"


rule score:
    """Measure F1, consistency and F1 by distance."""
    input:
        gold="results/{dataset}/pairs/gold.parquet",
        predictions="results/{dataset}/predictions/{system}/{variant}.parquet",
    output:
        "results/{dataset}/scores/{system}/{variant}.json",
    log:
        "logs/{dataset}/score/{system}/{variant}.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=wiring.code("evaluation/*.py", "relations.py"),
    script:
        "../scripts/score.py"
