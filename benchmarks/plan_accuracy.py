"""Compare the time that `tempre plan` gives after `tempre check` with that of a real run.

    python benchmarks/plan_accuracy.py /data/MACCROBAT2020 --backend transformers

The real time is that of a whole `tempre run` that stops after prompting, with one prompt at a time.
So it includes Snakemake's start, and reading the corpus. The notes are the first of the dev split.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

TEMPRE = str(Path(sys.executable).with_name("tempre"))
PROMPTS = {
    "batchqa-score": {"strategy": "batchqa", "answers": "score"},
    "batchqa-generate": {"strategy": "batchqa", "answers": "generate"},
    "cot-score": {"strategy": "cot", "answers": "score"},
    "compact": {"strategy": "compact"},
}


def tempre(folder: str, command: str, *more: str) -> str:
    words = [TEMPRE, command, "--configfile", "tempre.yaml", *more]
    return subprocess.run(words, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--format", default="maccrobat")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--notes", type=int, default=3)
    parser.add_argument("--backend", choices=["transformers", "vllm"], default="transformers")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--gpus", type=int, default=0)
    parser.add_argument("--prompts", nargs="+", choices=PROMPTS, default=[*PROMPTS])
    options = parser.parse_args()
    model = {"backend": options.backend, "id": options.model, "gpus": options.gpus}
    model |= {"dtype": "bfloat16", "stop_early": False}
    if options.backend == "vllm" and not options.gpus:
        model["tuning"] = "--enforce-eager"
    dataset = {"format": options.format, "path": str(options.corpus.absolute())}
    dataset |= {"split": options.split, "max_documents": options.notes}
    prompts = {name: PROMPTS[name] for name in options.prompts}
    with TemporaryDirectory() as folder:
        config = {"datasets": {"d": dataset}, "models": {"m": model}, "prompts": prompts}
        Path(folder, "tempre.yaml").write_text(yaml.safe_dump(config))
        began = time.monotonic()
        tempre(folder, "check")
        print(f"The check took {time.monotonic() - began:.0f} s.\n")
        print("| prompt | pairs | planned seconds | real seconds | error |\n" + "|---" * 5 + "|")
        for index in range(len(prompts)):
            # The model's start counts in the first row that is still to be asked.
            row = json.loads(tempre(folder, "plan", "--json"))[index]
            began = time.monotonic()
            tempre(folder, "run", "--", f"results/d/replies/{row['system']}/1-of-1.jsonl")
            real, planned = time.monotonic() - began, row["seconds"]
            cells = [
                row["system"][2:],
                row["pairs"],
                planned,
                round(real),
                f"{planned / real - 1:+.0%}",
            ]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
