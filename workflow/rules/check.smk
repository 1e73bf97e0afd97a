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


rule check_training:
    """Train for a few steps and predict one note, with the resources that training would get."""
    input:
        unpack(training.notes),
        weights=training.checkpoint,
    output:
        paths.TRAINING_CHECK,
    log:
        "logs/checks/{dataset}/{system}.log",
    wildcard_constraints:
        system=placement.supervised("gpu"),
    retries: 0
    conda:
        "../../envs/supervised.yaml"
    threads: placement.threads
    resources:
        **placement.for_a_check(placement.with_gpus),
    script:
        "../scripts/check_training.py"


use rule check_training as check_training_cpu with:
    wildcard_constraints:
        system=placement.supervised("cpu"),
    resources:
        **placement.for_a_check(placement.without_gpus),


placement.share_profile("check_training", like="train")
placement.share_profile("check_training_cpu", like="train_cpu")
placement.share_profile("check", like="prompt")
placement.share_profile("check_cpu", like="prompt_cpu")
