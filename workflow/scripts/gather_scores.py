"""Join the results of all jobs."""

from pathlib import Path

from fewlabel.study.fit import gather
from fewlabel.study.logs import logged

with logged(snakemake.log[0]):
    gather(map(Path, snakemake.input), Path(snakemake.output.scores), Path(snakemake.output.plot_data))
