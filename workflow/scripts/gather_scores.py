"""Join the results of all jobs."""

from pathlib import Path

from fewlabel.study.step import step

with step(snakemake.log[0]):
    from fewlabel.study.fit import gather

    gather(map(Path, snakemake.input), Path(snakemake.output.scores), Path(snakemake.output.plot_data))
