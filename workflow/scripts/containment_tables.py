from snakemake.iocontainers import Snakemake

from tempre.files import read_json
from tempre.report.containment import gather
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    records = {name: list(map(read_json, paths)) for name, paths in snakemake.input.items()}
    for name, table in gather(snakemake.params.paper_rows, **records).items():
        table.to_csv(snakemake.output[name], index=False)
