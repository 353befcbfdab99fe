import pytest
from snakemake.resources import Resources

from fewlabel.study.method import Method
from fewlabel.study.running import resources
from fewlabel.study.running.resources import memory_mb, minutes


@pytest.mark.parametrize("need", [memory_mb, minutes])
def test_a_need_grows_with_the_data_and_doubles_with_each_retry(need):
    assert need(1000, attempt=1) > need(1, attempt=1)
    assert [need(50, attempt) / need(50, 1) for attempt in (1, 2, 3)] == [1, 2, 4]


@pytest.mark.parametrize(("on_submitting_host", "on_node"), [([], ["0"]), (["0"], [])])
def test_a_node_gives_an_optional_gpu_only_to_a_job_that_asked_for_it(monkeypatch, on_submitting_host, on_node):
    monkeypatch.setattr("os.environ", {})
    method = Method.model_validate({"name": "net", "class": "my.Net", "gpu": "optional"})
    for gpus in (on_submitting_host, on_node):
        monkeypatch.setattr(resources, "gpus", gpus.copy)
        resources.decide_optional_gpus()
        assert resources.n_gpus([method]) == len(on_submitting_host)


@pytest.mark.parametrize(("gpu", "expected"), [(None, None), (0, None), (1, "a100")])
def test_only_a_job_with_a_gpu_names_its_model(gpu, expected):
    of_rule = Resources.parse(["gpu_model=a100"], defaults=None, allow_expressions=True)
    if gpu is not None:
        of_rule["gpu"] = lambda wildcards: gpu
    resources.name_gpu_model_only_with_gpu(of_rule)
    job = {"input": [], "attempt": 1, "threads": 1, "rulename": "fit_methods", "async_run": None}
    assert of_rule["gpu_model"].evaluate({}, **job).value == expected
