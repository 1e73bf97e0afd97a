"""Writes the files for `--sdm conda` from the dependencies in pyproject.toml and from pins.txt.

Run `python envs/environments.py` after a change to either. Each environment holds every dependency,
except the few large ones that `ONLY_IN` keeps to the jobs that use them.
"""

import re
import tomllib
from pathlib import Path

import yaml

FOLDER = Path(__file__).parent
FROM_CONDA: dict[str, list[str]] = {
    "tempre": ["git"],
    "parser": ["spacy-model-en_core_web_sm=3.8.0"],
    "transformers": [],
    "supervised": [],
    "openai": [],
    "vllm": [],
}
WITH_TORCH = ("transformers", "supervised")
ONLY_IN: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["dateparser", "gurobipy", "highspy", "ortools"], ("tempre",)),
    **dict.fromkeys(["matplotlib", "seaborn"], ("tempre",)),
    **dict.fromkeys(["accelerate", "protobuf", "safetensors", "sentencepiece"], WITH_TORCH),
    **dict.fromkeys(["peft", "torch", "transformers"], WITH_TORCH),
    "bitsandbytes": ("transformers",),
    "openai": ("openai", "vllm"),
    "vllm": ("vllm",),
    "click": ("parser",),  # conda-forge's spaCy imports it, but does not bring it.
    # A script gets the Snakemake that starts it, whose objects it has to unpickle.
    **dict.fromkeys(["snakemake", "snakemake-executor-plugin-slurm"], ()),
}
LEFT_TO_VLLM = {"numpy"}
"""vLLM brings these itself, and its dependencies refuse our pins of them."""
VLLM = "vllm==0.35.0"
"""It pins its own torch and transformers, so it cannot share tempre's environment and its pins."""
REMARKS = {
    "parser": "# For the candidate rule `dependency`. Add the model of any other language.\n"
}


def name_of(requirement: str) -> str:
    return re.split("[^a-z0-9-]", requirement.lower().replace("_", "-"))[0]


def packages(environment: str) -> list[str]:
    project = tomllib.loads((FOLDER.parent / "pyproject.toml").read_text())["project"]
    names = {*map(name_of, project["dependencies"]), *ONLY_IN}
    return sorted(name for name in names if environment in ONLY_IN.get(name, FROM_CONDA))


def text(environment: str) -> str:
    pins = {name_of(pin): pin for pin in [*(FOLDER / "pins.txt").read_text().split(), VLLM]}
    unpinned = LEFT_TO_VLLM if environment == "vllm" else set()
    from_pip = {"pip": [pins[name] for name in packages(environment) if name not in unpinned]}
    dependencies = ["python=3.11", "pip", *FROM_CONDA[environment], from_pip]
    content = yaml.safe_dump({"channels": ["conda-forge"], "dependencies": dependencies})
    return f"# Written by environments.py.\n{REMARKS.get(environment, '')}{content}"


if __name__ == "__main__":
    for each in FROM_CONDA:
        (FOLDER / f"{each}.yaml").write_text(text(each))
