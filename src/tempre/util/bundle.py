"""Where the workflow and its files lie: inside an installed wheel, or in the checkout."""

import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "_bundle" if (PACKAGE / "_bundle").is_dir() else PACKAGE.parents[1]

SNAKEFILE = ROOT / "Snakefile"
SNAKEMAKE = (sys.executable, "-m", "snakemake", "--snakefile", str(SNAKEFILE))
SCRIPTS = ROOT / "workflow" / "scripts"
DEFAULT_CONFIG = ROOT / "config" / "config.yaml"
STARTER_CONFIG = ROOT / "config" / "starter.yaml"
SLURM_PROFILE = ROOT / "slurm" / "config.yaml"
PROMPTS = ROOT / "config" / "prompts"
REFERENCE = ROOT / "resources" / "reference"
DEMO_CORPUS = ROOT / "resources" / "demo" / "notes.jsonl"
DEMO_FORMS = {"jsonl": DEMO_CORPUS, "i2b2": DEMO_CORPUS.with_name("i2b2")}
