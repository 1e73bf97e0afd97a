from snakemake.iocontainers import Snakemake

from tempre.config import absolute
from tempre.core.tables import read_table, write_table
from tempre.corpora import jsonl
from tempre.interchange.imported_systems import import_system
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json
from tempre.zeroshot.provenance import digest_documents

snakemake: Snakemake

with running(snakemake, "import_predictions") as job:
    path = absolute(job.system.file or "", job.base)
    documents = jsonl.load(snakemake.input.documents)
    asked = read_table(snakemake.input.asked)
    corpus = digest_documents(snakemake.input.documents)
    predictions, counts = import_system(
        path, job.dataset, documents, asked, corpus, job.keys, job.base
    )
    write_table(predictions, snakemake.output.predictions)
    write_json(counts, snakemake.output.counts)
