localrules:
    debias,


resource_scopes:
    solver_turn="local",


rule debias:
    """Correct each question's bias toward Yes, without labels."""
    input:
        "results/{dataset}/predictions/{system}/raw.parquet",
    output:
        "results/{dataset}/predictions/{system}/debiased.parquet",
    log:
        "logs/{dataset}/debias/{system}.log",
    conda:
        "../../envs/tempre.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=wiring.code("enforce/debias.py"),
    script:
        "../scripts/debias.py"


rule enforce:
    """Pick one relation per pair: freely, with transitive triangles, or as a timeline."""
    input:
        run.basis,
    output:
        predictions="results/{dataset}/predictions/{system}/{variant}.parquet",
        labellings="results/{dataset}/enforcement/{system}/{variant}/labellings.parquet",
        solves="results/{dataset}/enforcement/{system}/{variant}/solves.parquet",
    log:
        "logs/{dataset}/enforce/{system}/{variant}.log",
    wildcard_constraints:
        variant="|".join(ENFORCED),
    group:
        "enforce"
    conda:
        "../../envs/tempre.yaml"
    threads: settings.enforce.threads
    resources:
        mem_mb=lambda wildcards, threads: 2000 * threads,
        runtime=placement.enforcement_minutes,
        solver_turn=placement.solver_turn,
    params:
        code=wiring.code(*wiring.SEARCH),
        settings=run.enforcing,
    script:
        "../scripts/enforce.py"


rule enforce_system:
    """Join a system's variants into one cluster job, which waits for no other system."""
    input:
        run.enforced,
    output:
        touch("results/{dataset}/enforcement/{system}/done"),
    group:
        "enforce"
