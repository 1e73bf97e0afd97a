from snakemake.iocontainers import Snakemake

from tempre.core.tables import prediction_table, read_table, write_table
from tempre.corpora import jsonl
from tempre.evaluation.baselines import learn_baseline
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "distance") as job:
    documents = jsonl.load(snakemake.input.documents)
    baseline = learn_baseline(job.dataset, job.corpus, documents, job.base)
    predictions = baseline.predict(documents, read_table(snakemake.input.asked))
    write_table(prediction_table(predictions), snakemake.output.predictions)
    source = {"learned_from": baseline.learned_from}
    write_json({**snakemake.wildcards, **source}, snakemake.output.learned)
