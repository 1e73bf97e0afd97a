from snakemake.iocontainers import Snakemake

from tempre.report.containment_figures import plot_chunk_size, plot_link_distance
from tempre.report.figures import save
from tempre.report.tables import read_csv
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    tables = {name: read_csv(path) for name, path in snakemake.input.items()}
    own = {name: t[t["dataset"] == snakemake.wildcards.dataset] for name, t in tables.items()}
    save(plot_chunk_size(own["containment"], own["chunks"], own["tuning"]), snakemake.output.sizes)
    save(plot_link_distance(own["containment_distance"]), snakemake.output.distance)
