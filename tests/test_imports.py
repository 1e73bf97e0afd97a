"""Imports run against the flow of data, and heavy libraries load only in the jobs that use them."""

import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest
from notes import save

from tempre.util import bundle

# A layer's parts may import each other, the layers that it rests on, and all that those may.
LAYERS = {
    "util": ("errors util", ""),
    "core": ("core", "util"),
    "config": ("config", "core"),
    "backends": ("backends", "config"),
    "corpus": ("corpora", "config"),
    "pairs": ("pairs", "corpus"),
    "stored": ("migrations", "pairs backends"),
    "replies": ("zeroshot", "stored"),
    "predictions": ("interchange", "pairs"),
    "enforced": ("enforce", "predictions"),
    "scores": ("evaluation", "enforced"),
    "interface": ("api", "scores"),
    # Above the scores, because it chooses its settings by the score on dev.
    "training": ("supervised", "scores replies"),
    "pipeline": ("pipeline", "training"),
    "report": ("report", "pipeline"),
    "loading": ("loading", "report interface"),
    "timeline": ("timeline", "loading"),
    "cli": ("cli", "timeline"),
}
LAYER_OF = {part: layer for layer, (parts, _) in LAYERS.items() for part in parts.split()}

PUBLIC = {"tempre.api", "tempre.loading", "tempre.util.bundle", "tempre.enforce", "tempre.errors"}
MODELS_AND_SOLVERS = {"torch", "transformers", "openai", "spacy", "ortools", "gurobipy", "highspy"}
TABLES_AND_FIGURES = {"pandas", "pyarrow", "scipy", "matplotlib"}


def within_reach(layer):
    reached = {layer}.union(*map(within_reach, LAYERS[layer][1].split()))
    return reached - {"core"} if layer == "backends" else reached  # They know no temporal logic.


def import_graph(package):
    """From each module to those of the package that it imports, also inside a function."""
    paths = {
        ".".join(("tempre", *path.relative_to(package).with_suffix("").parts)): path
        for path in package.rglob("*.py")
    }
    modules = {name.removesuffix(".__init__") for name in paths}

    def imported(node, parent):
        if isinstance(node, ast.Import):
            return [each.name for each in node.names]
        if not isinstance(node, ast.ImportFrom):
            return []
        source = resolve_name("." * node.level + (node.module or ""), parent)
        names = (f"{source}.{each.name}" for each in node.names)
        return [name if name in modules else source for name in names]

    return {
        name.removesuffix(".__init__"): modules.intersection(
            module
            for node in ast.walk(ast.parse(path.read_bytes()))
            for module in imported(node, name.rpartition(".")[0])
        )
        for name, path in paths.items()
    }


def part_of(module):
    return module.split(".")[1]


def faults(package):
    graph = import_graph(package)
    # The package's own `__init__` only names the public interface, which no part may use.
    found = {f"tempre imports {module}" for module in graph.pop("tempre", set()) - PUBLIC}
    found |= {f"{module} imports tempre" for module, others in graph.items() if "tempre" in others}
    if unplaced := {*map(part_of, graph)} - LAYER_OF.keys():
        return found | {f"{part} is in no layer" for part in unplaced}
    for module, others in graph.items():
        allowed = within_reach(LAYER_OF[part_of(module)])
        wrong = (each for each in others - {"tempre"} if LAYER_OF[part_of(each)] not in allowed)
        found |= {f"{module} imports {each}" for each in wrong}
    parts = {part: set() for part in LAYER_OF}
    for module, others in graph.items():
        parts[part_of(module)] |= {*map(part_of, others - {"tempre"})} - {part_of(module)}
    try:
        for each in (parts, graph):
            TopologicalSorter(each).prepare()
    except CycleError as error:
        found.add(f"a cycle joins {', '.join(sorted({*error.args[1]}))}")
    return found


def loaded_by(code):
    program = f"{code}\nimport sys\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_imports_keep_to_the_layers():
    assert faults(bundle.PACKAGE) == set()


def test_the_layers_name_nothing_that_is_gone():
    assert LAYER_OF.keys() == {*map(part_of, import_graph(bundle.PACKAGE).keys() - {"tempre"})}


@pytest.mark.parametrize(
    ("file", "code", "fault"),
    [
        ("backends/a.py", "import tempre.core.b", "tempre.backends.a imports tempre.core.b"),
        ("core/a.py", "from tempre import pairs", "tempre.core.a imports tempre.pairs"),
        ("pairs/a.py", "from ..report.page import b", "tempre.pairs.a imports tempre.report.page"),
        ("enforce/a.py", "def f(): import tempre.cli", "tempre.enforce.a imports tempre.cli"),
        ("__init__.py", "from .core import b", "tempre imports tempre.core.b"),
        ("report/a.py", "from tempre import score", "tempre.report.a imports tempre"),
        ("stray/a.py", "", "stray is in no layer"),
        ("errors.py", "import tempre.util.b", "a cycle joins errors, util"),
        ("pairs/__init__.py", "from . import b", "a cycle joins tempre.pairs, tempre.pairs.b"),
    ],
)
def test_each_kind_of_fault_is_found(tmp_path, file, code, fault):
    empty = ["__init__.py", "cli.py", "errors.py", "core/b.py", "pairs/__init__.py"]
    sound = dict.fromkeys([*empty, "report/page.py"], "")
    sound |= {"util/b.py": "import tempre.errors", "pairs/b.py": "import tempre.pairs"}
    assert faults(save(tmp_path, sound)) == set()
    assert faults(save(tmp_path, {file: code})) == {fault}


def test_the_command_and_the_snakefile_load_nothing_heavy():
    snakefile = re.findall(r"(?m)^(?:from|import) tempre.*", bundle.SNAKEFILE.read_text())
    loaded = loaded_by("\n".join(["import tempre.cli", *snakefile]))
    assert "tempre.pipeline.hooks" in loaded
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
    report = ["report.browser.browser_pages", "report.page.report_page"]
    modules = [*commands, *report, "report.tables.paper_tables", "zeroshot.prompting_job"]
    assert not loaded_by("\n".join(f"import tempre.{m}" for m in modules)) & MODELS_AND_SOLVERS


def test_the_tests_have_the_folders_of_the_package():
    def folders(parent):
        return {path.parent.name for path in parent.glob("*/*.py")}

    assert folders(bundle.ROOT / "tests") - {"support"} <= folders(bundle.PACKAGE)


def test_no_two_modules_have_one_name():
    """Only a command's module may repeat a name, since it is named after the command."""
    modules = [path for path in bundle.PACKAGE.rglob("[!_]*.py") if path.parent.name != "cli"]
    counts = Counter(path.name for path in modules)
    assert [name for name, count in counts.items() if count > 1] == []


def test_paths_under_results_are_spelled_in_one_module():
    rules_and_scripts = bundle.ROOT.glob("workflow/*/*.*")
    sources = [*bundle.PACKAGE.rglob("*.py"), *rules_and_scripts, bundle.SNAKEFILE]
    spelled = [path.name for path in sources if re.search('"results[/"]', path.read_text())]
    assert sorted(spelled) == ["migrations.py", "paths.py"]
