"""A rule runs again when any code that it uses changes, unless its results are expensive."""

import ast
import re
import shutil
import subprocess
import sys

import pytest

from tempre.pipeline.code_digests import FRAME, _imports, dependencies
from tempre.util import bundle


def used_by(script):
    found = dependencies(bundle.SCRIPTS / f"{script}.py")
    return {str(p.relative_to(bundle.PACKAGE)) for p in found if p.is_relative_to(bundle.PACKAGE)}


@pytest.mark.parametrize(
    ("script", "file"),
    [
        ("report", "core/tables.py"),
        ("parse", "backends/reasoning.py"),
        ("enforce", "enforce/solvers/gurobi.py"),
        ("report", "report/page/templates/macros.html"),
        ("browse", "report/browser/page.js"),
        ("report", "report/tables/dligach2022.csv"),
        ("import_predictions", "corpora/timeml.py"),
    ],
)
def test_indirect_imports_and_files_are_found(script, file):
    assert file in used_by(script)


def test_every_import_that_python_parses_is_found():
    for file in [*bundle.PACKAGE.rglob("*.py"), *bundle.SCRIPTS.glob("*.py")]:
        source, parsed = file.read_text(encoding="utf-8"), set()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom):
                parsed |= {(node.module, each.name) for each in node.names}
            elif isinstance(node, ast.Import):
                parsed |= {(each.name, "__init__") for each in node.names}
        assert parsed <= {*_imports(source)}, file


@pytest.mark.parametrize("script", ["enforce", "train", "classify"])
def test_solving_and_trained_models_do_not_depend_on_the_report_or_the_commands(script):
    assert not [file for file in used_by(script) if re.search("^(report|cli)/", file)]


@pytest.mark.parametrize("script", ["report", "browse_system", "score_gold"])
@pytest.mark.slow
def test_all_that_python_loads_for_a_script_is_found(script):
    imports = (bundle.SCRIPTS / f"{script}.py").read_text().partition("snakemake: Snakemake")[0]
    program = re.sub(f"from (snakemake|{FRAME}).*", "", imports)
    program += "import sys; print(*(m.__file__ for n, m in sys.modules.items() if 'tempre.' in n))"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    missed = {*loaded} - {str(bundle.PACKAGE / file) for file in used_by(script)}
    # Python also runs the `__init__` of each package on the way, and all that this imports.
    on_the_way = [bundle.PACKAGE / file for file in missed if file.endswith("__init__.py")]
    assert missed <= {str(path) for each in on_the_way for path in dependencies(each)}


def test_an_edit_changes_the_digest_of_just_the_rules_that_use_the_file(tmp_path):
    shutil.copytree(bundle.PACKAGE, tmp_path / "src/tempre", ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copytree(bundle.SCRIPTS, tmp_path / "workflow/scripts")
    program = (
        "from tempre.pipeline.code_digests import bundle, digest_code\n"
        "for name in 'baselines', 'parse': print(digest_code(bundle.SCRIPTS / f'{name}.py'))"
    )

    def digests():
        return subprocess.check_output(
            [sys.executable, "-c", program], cwd=tmp_path / "src"
        ).split()

    changed = []
    for file in (
        "src/tempre/core/tables.py",
        "workflow/scripts/baselines.py",
        "src/tempre/util/terminal.py",
    ):
        before = digests()
        (tmp_path / file).write_text((tmp_path / file).read_text() + "EDITED = True\n")
        changed.append([old != new for old, new in zip(before, digests(), strict=True)])
    assert changed == [[True, True], [True, False], [False, False]]
