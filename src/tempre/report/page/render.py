"""The report as one HTML file, with its figures inside."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from tempre.config import Report
from tempre.config.systems import System
from tempre.core.system_names import model_and_prompt
from tempre.evaluation.baselines import OTHER_SCORED_NOTES
from tempre.evaluation.uncertainty import LEVEL
from tempre.report.demo_notice import DEMO_NOTICE
from tempre.report.number_formats import number
from tempre.report.page import rows
from tempre.report.page.columns import Column
from tempre.report.page.files import ReportFiles
from tempre.report.page.outline import DatasetPart
from tempre.report.row_selection import Tables, select
from tempre.report.tables.containment import published
from tempre.report.tables.relations import composition
from tempre.util.version import tempre_version


def render(
    tables: Tables,
    systems: Sequence[System],
    files: ReportFiles,
    report: Report,
    left_out: str | None = None,
) -> str:
    """Return the report's page as HTML.

    `left_out` is the warning about the systems that have no results.
    """
    templates = Environment(
        loader=PackageLoader("tempre.report.page"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    templates.filters["number"] = number
    templates.globals.update(
        Column=Column,
        page_rows=rows,
        files=files,
        report=report,
        level=LEVEL,
        scored_notes=OTHER_SCORED_NOTES,
        demo_notice=DEMO_NOTICE,
    )
    prompted = [each for each in systems if each.source == "prompted"]
    corpora = tables["corpora"]
    has_start_points = "start-points" in {*corpora["scheme"]}
    return templates.get_template("page.html").render(
        parts=[
            DatasetPart(name, select(tables, dataset=name), systems) for name in corpora["dataset"]
        ],
        all_tables=tables,
        prompts={model_and_prompt(each.name)[1]: each.prompt for each in prompted},
        version=tempre_version(),
        algebra=tables["composition"].merge(tables["inverses"]).to_dict("records"),
        start_points=composition("start-points").to_dict("records") if has_start_points else [],
        published=published().to_dict("records"),
        left_out=left_out,
    )
