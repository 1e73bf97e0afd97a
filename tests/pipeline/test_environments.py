"""With `--sdm conda`, a job finds all that it imports in its own environment."""

import ast
import os
import re
import runpy
import subprocess
import sys
from importlib.metadata import packages_distributions
from types import SimpleNamespace

import pytest

from tempre.config.backends import BACKENDS
from tempre.pipeline import code_digests
from tempre.util import bundle

environments = SimpleNamespace(**runpy.run_path(str(bundle.ROOT / "envs/environments.py")))
DISTRIBUTIONS = packages_distributions()
CHOSEN_BY_A_FUNCTION = {
    "choosing_environment": ["tempre", "parser"],
    "model_environment": [traits.environment for traits in BACKENDS.values()],
}
SUPPLIED_OTHERWISE = {"tempre", "snakemake", "pydantic_core", *sys.stdlib_module_names}


def scripts_with_environments():
    for file in sorted(bundle.ROOT.glob("workflow/rules/*.smk")):
        for rule in re.split(r"(?m)^(?:use )?rule ", file.read_text()):
            if script := re.search(r"scripts/(\w+\.py)", rule):
                name = re.search(r'conda:\s+(?:inputs\.|"../../envs/)(\w+)', rule)[1]
                yield from ((script[1], each) for each in CHOSEN_BY_A_FUNCTION.get(name, [name]))


def imported_by(script, environment):
    """Also inside functions, but without what the config keeps from a job of this environment."""
    frame = bundle.PACKAGE / "pipeline/job_frame.py"
    files = code_digests.dependencies(bundle.SCRIPTS / script) | code_digests.dependencies(frame)
    unused = {"spacy"}  # Only the parser's jobs load it, and conda brings it with their model.
    if environment in ("openai", "vllm"):
        files = {file for file in files if file.parent != bundle.PACKAGE / "backends/transformers"}
    elif environment == "transformers":
        unused.add("openai")
    trees = (ast.parse(file.read_bytes()) for file in files if file.suffix == ".py")
    modules = {module for tree in trees for module, _ in code_digests._imports(tree)}
    return {module.partition(".")[0] for module in modules} - SUPPLIED_OTHERWISE - unused


def test_the_files_are_in_step_with_the_list():
    written = {file.stem: file.read_text() for file in bundle.ROOT.glob("envs/*.yaml")}
    expected = {name: environments.text(name) for name in environments.FROM_CONDA}
    assert written == expected, "run python envs/environments.py"


def test_every_script_is_in_a_rule_with_an_environment():
    found = {script for script, _ in scripts_with_environments()}
    assert found == {file.name for file in bundle.SCRIPTS.glob("*.py")}


@pytest.mark.parametrize("environment", environments.FROM_CONDA)
def test_each_script_imports_only_what_its_environment_holds(environment):
    held = set(environments.packages(environment))
    lacking = {
        (script, module)
        for script, each in scripts_with_environments()
        if each == environment
        for module in imported_by(script, environment)
        if held.isdisjoint(map(environments.name_of, DISTRIBUTIONS.get(module, [module])))
    }
    assert lacking == set()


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
    scripts = (file.read_text() for file in bundle.SCRIPTS.glob("*.py"))
    first_imports = {
        line
        for script in scripts
        for line in script.partition("from tempre.pipeline.job_frame")[0].splitlines()
    }
    assert not [
        line for line in first_imports if re.search(r"torch|transformers|\.supervised\b", line)
    ]
