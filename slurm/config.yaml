# For `--profile slurm`. This file holds all that is particular to your cluster.
# Each model's GPUs, time and shards are in the tempre config.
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
retries: 5        # After preemption, a time limit or a passing fault. Prompting and training resume.
slurm-requeue: true  # Where the cluster requeues a preempted job, that takes none of the retries.
latency-wait: 60  # Seconds until a job's files must show on the shared file system.
