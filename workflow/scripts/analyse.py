from snakemake.iocontainers import Snakemake

from tempre.core.tables import in_set, read_relations, read_table
from tempre.corpora import jsonl
from tempre.evaluation.analysis import Analysis
from tempre.pipeline.job_frame import job
from tempre.util.files import write_json

snakemake: Snakemake

with job(snakemake) as settings:
    name, files = snakemake.wildcards.dataset, snakemake.input
    dataset, asked = settings.datasets[name], read_table(files.asked)
    analysis = Analysis(read_table(files.gold), jsonl.load(files.documents), dataset.language)
    scored = list(zip(snakemake.params.scored, files.predictions, strict=True))
    parts = []
    for pairs in dataset.pairs:
        own = ((s, v, read_relations(path)) for (s, v, on), path in scored if on == pairs)
        parts.append({"dataset": name, "pairs": pairs} | analysis.of(in_set(asked, pairs), own))
    write_json(parts, snakemake.output[0])
