"""The name of a system that asks a model: `{model}+{prompt}`. No other name holds a `+`."""


def system_name(model: str, prompt: str) -> str:
    return f"{model}+{prompt}"


def model_and_prompt(system: str) -> tuple[str, str]:
    """Split a system's name `{model}+{prompt}` into its two parts."""
    model, _, prompt = system.partition("+")
    return model, prompt


def is_prompted(system: str) -> bool:
    """Tell whether a system's name is that of a prompted language model, `{model}+{prompt}`."""
    return "+" in system


def with_coverage(system: str, covers: object) -> str:
    """Return the name that tables show, which says so if a file covers only some notes."""
    return f"{system} ({covers})" if isinstance(covers, str) else system
