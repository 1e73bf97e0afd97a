from snakemake.iocontainers import Snakemake

from tempre.config import absolute
from tempre.core.tables import read_table, write_table
from tempre.corpora import jsonl
from tempre.interchange.imported_systems import import_system
from tempre.pipeline import handover
from tempre.pipeline.job_frame import job
from tempre.util.files import write_json
from tempre.zeroshot.provenance import digest_documents

snakemake: Snakemake

with job(snakemake) as settings:
    dataset = settings.datasets[snakemake.wildcards.dataset]
    path = absolute(dataset.predictions[snakemake.wildcards.system], handover.base())
    documents = jsonl.load(snakemake.input.documents)
    asked = read_table(snakemake.input.asked)
    corpus = digest_documents(snakemake.input.documents)
    predictions, counts = import_system(path, dataset, documents, asked, corpus, handover.base())
    write_table(predictions, snakemake.output.predictions)
    write_json({**snakemake.wildcards, **counts}, snakemake.output.counts)
