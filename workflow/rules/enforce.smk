from tempre.core.variants import ENDINGS


resource_scopes:
    solver_turn="local",


ruleorder: enforce_baselines > enforce


rule enforce:
    """Pick one relation per pair with each method: freely, with transitive triangles, as a timeline."""
    input:
        raw=[paths.RAW_PREDICTIONS],
        asked=paths.ASKED_TABLE,
        record=inputs.record("enforce"),
    output:
        **inputs.enforced(["{system}"], "{weights}"),
    log:
        "logs/{dataset}/enforce/{system}/methods{weights}{on}.log",
    wildcard_constraints:
        weights="|".join(ENDINGS.values()),
    group:
        "enforce"
    conda:
        "../../envs/tempre.yaml"
    threads: settings.enforce.threads
    resources:
        mem_mb=lambda wildcards, threads: 2000 * threads,
        runtime=placement.minutes_to_enforce,
        solver_turn=placement.solver_turn,
    script:
        "../scripts/enforce.py"


use rule enforce as enforce_baselines with:
    input:
        raw=BASELINE_PREDICTIONS,
        asked=paths.ASKED_TABLE,
        record=inputs.record("enforce"),
    output:
        **inputs.enforced(FIXED_BASELINES),
    log:
        "logs/{dataset}/enforce/baselines{on}.log",


placement.share_profile("enforce_baselines", like="enforce")


rule enforce_system:
    """Join a system's variants into one cluster job, which waits for no other system."""
    input:
        lambda wildcards: contents.enforced(wildcards.dataset, wildcards.system),
    output:
        touch(paths.ENFORCEMENT_DONE),
    group:
        "enforce"
