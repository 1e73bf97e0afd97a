"""Heavy libraries load only in the jobs that use them. import-linter checks the layers."""

import re
import subprocess
import sys

from libraries import MODELS_AND_SOLVERS, TABLES_AND_FIGURES

from tempre.util import bundle


def loaded_by(code):
    program = f"{code}\nimport sys\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_the_command_loads_nothing_heavy_to_start_a_run():
    loaded = loaded_by("import tempre.cli.run")
    assert not loaded & (MODELS_AND_SOLVERS | TABLES_AND_FIGURES)


def test_the_package_alone_loads_none_of_its_parts():
    loaded = loaded_by("import tempre\nassert {*tempre.__all__, 'enforce'} <= {*dir(tempre)}")
    assert {name for name in loaded if name.startswith("tempre")} == {"tempre"}
    assert not loaded & TABLES_AND_FIGURES


def test_the_interface_loads_no_workflow_and_no_model():
    loaded = loaded_by(
        "import tempre\n"
        "assert callable(tempre.enforce.enforce)\n"
        "corpus = tempre.read_corpus('builtin:demo', format='jsonl', documents='test-01')\n"
        "predictions = corpus.pairs().assign(relation='before')\n"
        "tempre.score(tempre.make_consistent(predictions, corpus), corpus)"
    )
    assert not loaded & {"snakemake", "torch", "transformers", "openai", "spacy", "matplotlib"}


def test_only_a_job_that_asks_trains_or_solves_loads_a_model_or_a_solver():
    commands = [f"cli.{name}" for name in ("enforce", "score", "plan", "timeline")]
    report = ["report.browser.pages", "report.page.render"]
    modules = [*commands, *report, "report.tables.papers", "zeroshot.prompting_job"]
    assert not loaded_by("\n".join(f"import tempre.{m}" for m in modules)) & MODELS_AND_SOLVERS


def test_the_tests_have_the_folders_of_the_package():
    def folders(parent):
        return {path.parent.name for path in parent.glob("*/*.py")}

    assert folders(bundle.ROOT / "tests") - {"support"} <= folders(bundle.PACKAGE)


def test_paths_under_results_are_spelled_in_one_module():
    rules_and_scripts = bundle.ROOT.glob("workflow/*/*.*")
    sources = [*bundle.PACKAGE.rglob("*.py"), *rules_and_scripts, bundle.SNAKEFILE]
    spelled = [path.name for path in sources if re.search('"results[/"]', path.read_text())]
    assert sorted(spelled) == ["migrations.py", "paths.py"]
