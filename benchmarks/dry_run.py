"""How long Snakemake takes to plan 20 models × 4 prompts × 3 datasets × 16 shards."""

import re
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import yaml

from tempre.util import bundle

CONFIG = {
    "datasets": {f"d{n}": {"format": "jsonl", "path": "builtin:demo"} for n in range(3)},
    "models": {
        f"m{n}": {"backend": backend, "id": f"owner/model-{n}", "shards": 16}
        for n, backend in enumerate(["transformers", "vllm", "vllm", "openai"] * 5)
    },
    "prompts": {
        f"{strategy}-{answers}": {"strategy": strategy, "answers": answers}
        for strategy, answers in product(["batchqa", "cot"], ["generate", "score"])
    },
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(yaml.safe_dump(CONFIG))
        snakemake = [sys.executable, "-X", "importtime", "-m", "snakemake", "--dry-run"]
        options = ["--snakefile", str(bundle.SNAKEFILE), "--configfile", "config.yaml"]
        began = time.perf_counter()
        done = subprocess.run(
            [*snakemake, *options], cwd=folder, capture_output=True, text=True, check=True
        )
        seconds = time.perf_counter() - began
    jobs = int(re.findall(r"^total +(\d+)", done.stdout + done.stderr, re.MULTILINE)[-1])
    has_torch = bool(re.search(r"\| +torch$", done.stderr, re.MULTILINE))
    print(f"{jobs:,} jobs in {seconds:.0f} seconds; torch imported: {has_torch}")


if __name__ == "__main__":
    main()
