# Snakemake loads this by itself, because it lies beside the Snakefile.
keep-going: true
rerun-incomplete: true
# All jobs take one thread, so solving a linear program for each round would only cost time.
scheduler: greedy
