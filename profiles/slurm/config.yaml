# snakemake --profile profiles/slurm. docs/cluster.md tells how to name an account and a partition.
executor: slurm
jobs: 100
# Downloads, splits and the page run on the submitting host, which others share.
local-cores: 2
# Each retry asks for twice the memory and time.
retries: 2
# A shared file system may show a node's files late.
latency-wait: 60
