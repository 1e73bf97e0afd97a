"""The name of a system that asks a model: `{model}+{prompt}`. No other name holds a `+`."""


def system_name(model: str, prompt: str) -> str:
    return f"{model}+{prompt}"


def model_and_prompt(system: str) -> tuple[str, str]:
    model, _, prompt = system.partition("+")
    return model, prompt


def is_prompted(system: str) -> bool:
    return "+" in system
