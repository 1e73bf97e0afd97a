rule check:
    """Put an invented note to a model, with the resources that its prompting would get."""
    input:
        weights=paths.WEIGHTS,
    output:
        paths.CHECK,
    log:
        "logs/checks/{model}.log",
    wildcard_constraints:
        model=placement.models("gpu"),
    retries: 0
    conda:
        inputs.model_environment
    threads: placement.threads
    resources:
        **placement.for_a_check(placement.with_gpus),
        server_turn=placement.server_turn,
    params:
        on_cluster=placement.on_cluster,
    script:
        "../scripts/check.py"


use rule check as check_cpu with:
    wildcard_constraints:
        model=placement.models("cpu"),
    resources:
        **placement.for_a_check(placement.without_gpus),


use rule check as check_api with:
    wildcard_constraints:
        model=placement.models("api"),
    localrule: True
    threads: 0
    resources:
        **placement.api_turns,
        mem_mb=placement.setting("mem_mb"),


placement.share_profile("check", like="prompt")
placement.share_profile("check_cpu", like="prompt_cpu")
