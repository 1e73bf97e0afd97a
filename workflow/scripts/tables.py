from snakemake.iocontainers import Snakemake

from tempre.files import read_json
from tempre.report.tables import gather
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake) as settings:
    records = {name: list(map(read_json, paths)) for name, paths in snakemake.input.items()}
    for name, table in gather(settings, **records).items():
        table.to_csv(snakemake.output[name], index=False)
