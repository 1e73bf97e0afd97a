from snakemake.iocontainers import Snakemake

from tempre.core.tables import prediction_table, read_table, write_table
from tempre.corpora import jsonl
from tempre.evaluation.distance_baseline import learn_baseline
from tempre.pipeline import handover
from tempre.pipeline.job_frame import job
from tempre.util.files import write_json

snakemake: Snakemake

with job(snakemake) as settings:
    dataset = settings.datasets[snakemake.wildcards.dataset]
    path = dataset.locate(snakemake.params.source["path"])
    documents = jsonl.load(snakemake.input.documents)
    baseline = learn_baseline(dataset, path, documents, handover.base())
    predictions = baseline.predict(documents, read_table(snakemake.input.asked))
    write_table(prediction_table(predictions), snakemake.output.predictions)
    write_json({**snakemake.wildcards, **vars(baseline)}, snakemake.output.record)
