"""With `--sdm conda`, a job finds all that it imports in its own environment."""

import os
import runpy
import subprocess
import sys
from functools import cache
from importlib.metadata import packages_distributions
from types import SimpleNamespace

import pytest
from runs import DEMO, configure

from tempre.config.backends import BACKENDS
from tempre.pipeline import code_digests
from tempre.util import bundle
from tempre.util.files import read_json

environments = SimpleNamespace(**runpy.run_path(str(bundle.ROOT / "envs/environments.py")))
DISTRIBUTIONS = packages_distributions()
SUPPLIED_OTHERWISE = {"tempre", "snakemake", "pydantic_core", *sys.stdlib_module_names}


LISTING = """
import json
from pathlib import Path
from tempre import SNAKEFILE

module benchmark:
    snakefile: SNAKEFILE
    config: config

use rule * from benchmark

found = []
for job in [{"dataset": d, "model": m} for d in config["datasets"] for m in config["models"]]:
    for each in filter(lambda each: each.script, workflow.rules):
        file = each.conda_env(job) if callable(each.conda_env) else each.conda_env
        found.append((Path(each.script).name, Path(str(file)).stem))
Path("found.json").write_text(json.dumps(found))
"""


@pytest.fixture(scope="module")
def scripts_with_environments(tmp_path_factory):
    """Ask Snakemake for each rule's script, and its environment for each backend and parser."""
    folder = tmp_path_factory.mktemp("environments")
    parsed = DEMO | {"pairs": "candidates", "candidate_rules": "dependency"}
    models = {name: {"backend": name, "id": "m"} for name in BACKENDS}
    configure(folder, datasets={"plain": DEMO, "parsed": parsed}, models=models)
    (folder / "Snakefile").write_text(LISTING)
    command = [sys.executable, "-m", "snakemake", "--list-rules", "--configfile", "my.yaml"]
    subprocess.run(command, cwd=folder, check=True)
    return {*map(tuple, read_json(folder / "found.json"))}


@cache
def imports_in(file):
    return {module for module, _ in code_digests._imports(file.read_text())}


def imported_by(script, environment):
    """Also inside functions, but without what the config keeps from a job of this environment."""
    frame = bundle.PACKAGE / "pipeline/job_frame.py"
    files = code_digests.dependencies(bundle.SCRIPTS / script) | code_digests.dependencies(frame)
    unused = {"spacy"}  # Only the parser's jobs load it, and conda brings it with their model.
    if environment in ("openai", "vllm"):
        files = {file for file in files if file.parent != bundle.PACKAGE / "backends/transformers"}
    elif environment == "transformers":
        unused.add("openai")
    modules = {module for file in files if file.suffix == ".py" for module in imports_in(file)}
    return {module.partition(".")[0] for module in modules} - SUPPLIED_OTHERWISE - unused


def test_the_files_are_in_step_with_the_list():
    written = {file.stem: file.read_text() for file in bundle.ROOT.glob("envs/*.yaml")}
    expected = {name: environments.text(name) for name in environments.FROM_CONDA}
    assert written == expected, "run python envs/environments.py"


def test_every_script_is_in_a_rule_with_an_environment(scripts_with_environments):
    scripts, used = map(set, zip(*scripts_with_environments, strict=True))
    assert scripts == {file.name for file in bundle.SCRIPTS.glob("*.py")}
    assert used == set(environments.FROM_CONDA)


@pytest.mark.parametrize("environment", environments.FROM_CONDA)
def test_each_script_imports_only_what_its_environment_holds(
    scripts_with_environments, environment
):
    held = set(environments.packages(environment))
    lacking = {
        (script, module)
        for script, each in scripts_with_environments
        if each == environment
        for module in imported_by(script, environment)
        if held.isdisjoint(map(environments.name_of, DISTRIBUTIONS.get(module, [module])))
    }
    assert lacking == set()
    assert "torch" in imported_by("train.py", environment)  # Or the search finds nothing at all.


def test_a_job_cannot_see_the_packages_of_another_python(tmp_path):
    """torch imports optree wherever it finds it, and then fails on its binaries."""
    own = f"python3.{sys.version_info.minor}"
    folders = {name: tmp_path / f"lib/{name}/site-packages" for name in (own, "python3.99")}
    for folder, module in zip(folders.values(), ("ours", "theirs"), strict=True):
        folder.mkdir(parents=True)
        (folder / f"{module}.py").touch()
    program = "import tempre.pipeline.job_frame, ours, theirs"
    path = os.pathsep.join([*map(str, folders.values()), os.environ["PYTHONPATH"]])
    options = {"env": os.environ | {"PYTHONPATH": path}, "capture_output": True, "text": True}
    assert (
        "No module named 'theirs'"
        in subprocess.run([sys.executable, "-c", program], **options).stderr
    )


def test_a_jobs_workers_still_find_the_hosts_tempre(tmp_path):
    (host := tmp_path / "lib/python3.99/site-packages").mkdir(parents=True)
    (host / "tempre").symlink_to(bundle.PACKAGE)
    program = f"""
import subprocess, sys
sys.path = [path for path in sys.path if path != {str(bundle.PACKAGE.parent)!r}]
sys.path.insert(0, {str(host)!r})
import tempre.pipeline.job_frame
worker = f"import sys; sys.path += {{sys.path[-1:]}}; import tempre"
subprocess.run([sys.executable, "-I", "-S", "-c", worker], check=True)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_no_script_imports_torch_before_the_hosts_packages_are_hidden():
    """Each script runs up to its import of the module that hides them, which is made to fail."""
    program = """
import runpy, sys
sys.modules["tempre.pipeline.job_frame"] = None
for script in sys.argv[1:]:
    try:
        runpy.run_path(script)
    except ModuleNotFoundError as error:
        assert error.name == "tempre.pipeline.job_frame", script
    assert not {"torch", "transformers"} & {*sys.modules}, script
"""
    subprocess.run([sys.executable, "-c", program, *bundle.SCRIPTS.glob("*.py")], check=True)
