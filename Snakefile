from fewlabel import InputError
from fewlabel.study.plan import DEFAULT_CONFIG, Plan


configfile: DEFAULT_CONFIG


try:
    plan = Plan(config, workflow.overwrite_configfiles)
except InputError as error:
    sys.exit(f"Error: {error}")


report: "workflow/report/study.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/report.smk"


onstart:
    plan.claim_results()


rule all:
    default_target: True
    input:
        RESULTS / "complete.txt",
