# Snakemake loads this by itself, because it lies beside the Snakefile.
keep-going: true
rerun-incomplete: true
# A study locks its own folder, with a lock that ends with the run.
nolock: true
# A rule only starts its job's process and waits. Without this, each would start a second Snakemake for that.
force-use-threads: true
# All jobs take one thread, so solving a linear program for each round would only cost time.
scheduler: greedy
