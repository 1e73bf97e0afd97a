from snakemake.iocontainers import Snakemake

from tempre.pipeline.job_frame import job
from tempre.pipeline.paths import FIGURES
from tempre.report.figures.figure_style import save_as
from tempre.report.figures.prompt_figure import draw_prompt

snakemake: Snakemake

with job(snakemake) as settings:
    for name, wording in snakemake.params.prompts.items():
        schemes = wording.get("schemes", ["intervals"])
        figure = draw_prompt(name, settings.prompts[name], wording["template"], schemes)
        save_as(figure, f"{FIGURES}/prompts/{name}")
