# Run each job through Slurm, with its rule's threads and memory. See docs/cluster.md.
executor: slurm
jobs: 100  # queued or running at once
cores: 16  # the most threads that one job may ask for
local-cores: 2  # for the downloads, which stay on this host
latency-wait: 60  # seconds for an output to show on a network file system
keep-going: true
rerun-incomplete: true

# Unlike sacct, squeue needs no accounting database.
slurm-status-command: squeue

# Run times are upper limits, in minutes.
default-resources:
  runtime: 240
  # slurm_account: my-account
  # slurm_partition: my-partition

set-resources:
  parse_pubmed: {runtime: 720}
  parse_wikipedia: {runtime: 720}
  fit_phrase_model: {runtime: 720}
  fit_phrasectm: {runtime: 720}
  compare_halves: {runtime: 720}
  sweep_links: {runtime: 720}
  fit_own_corpus: {runtime: 720}
