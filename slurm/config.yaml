# For `--profile slurm`. This file holds all that is particular to your cluster.
# Each model's GPUs, memory, time and shards are in the tempre config.
executor: slurm

# Without these, jobs go to your default account and the cluster's default partition.
# default-resources:
#   slurm_account: my-lab
#   slurm_partition: cpu

# These are the rules that ask for GPUs.
# set-resources:
#   prompt: {slurm_partition: gpu}
#   tune: {slurm_partition: gpu}
#   train: {slurm_partition: gpu}
#   predict: {slurm_partition: gpu}

jobs: 50          # Most jobs in the queue at once.
local-cores: 2    # Downloads, API calls and small steps run where you type the command.
retries: 5        # After a time limit or a cancellation, prompting and training go on where they were.
slurm-requeue: true  # So it does after preemption.
latency-wait: 60  # Seconds until a job's files must show on the shared file system.

# Works without an accounting database. If your cluster has one, `sacct` is the safer choice.
slurm-status-command: squeue
