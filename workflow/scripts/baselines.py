from snakemake.iocontainers import Snakemake

from tempre.config.reserved_names import FIXED_BASELINES
from tempre.core.tables import prediction_table, read_table, write_table
from tempre.corpora import jsonl
from tempre.evaluation.baselines import predict_baseline
from tempre.evaluation.containment_links import score_nearest_time
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "baselines") as job:
    name, files = snakemake.wildcards.dataset, snakemake.input
    gold, asked = read_table(files.gold), read_table(files.asked)
    for baseline, path in zip(FIXED_BASELINES, snakemake.output.predictions, strict=True):
        write_table(prediction_table(predict_baseline(baseline, gold, asked)), path)
    seeds = score_nearest_time(jsonl.load(files.documents), job.config.datasets[name].language)
    write_json({"dataset": name, "seeds": seeds}, snakemake.output.nearest_time)
