import numpy as np
import pytest
import torch
from torch import nn

from fewlabel.encoders.pretrained import find_device
from fewlabel.methods.deep import training


def descend(steps, **options):
    """The weight's path under a constant gradient, where each step of Adam is as long as the learning rate."""
    model = nn.ParameterList([torch.zeros(())])
    return training.train(lambda done: 1 * model[0], model, steps, 0.1, **options)


def test_steps_follow_adamw():
    x = torch.randn(20, 3, generator=torch.manual_seed(0))
    ours = nn.Linear(3, 2)
    theirs = nn.Linear(3, 2)
    theirs.load_state_dict(ours.state_dict())
    training.train(lambda done: (ours(x) - 1).square().mean(), ours, 10, 0.1, weight_decay=0.3)
    weights = list(theirs.parameters())
    means = [0, 0]
    squares = [0, 0]
    for t in range(1, 11):
        for k, gradient in enumerate(torch.autograd.grad((theirs(x) - 1).square().mean(), weights)):
            means[k] = 0.9 * means[k] + 0.1 * gradient
            squares[k] = 0.999 * squares[k] + 0.001 * gradient**2
            step = means[k] / (1 - 0.9**t) / ((squares[k] / (1 - 0.999**t)).sqrt() + 1e-8)
            weights[k].data -= 0.1 * (step + 0.3 * weights[k].data)
    torch.testing.assert_close(ours.weight, theirs.weight)


def test_the_rate_warms_up_and_falls_along_a_cosine():
    rates = -np.diff(descend(100, anneal=True))
    np.testing.assert_allclose(rates[[0, 50, 75]], [0.02, 0.05, 0.05 * (1 - 0.5**0.5)], rtol=1e-3)


def test_a_short_fit_is_silent(capsys):
    descend(20, title="Training")
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(("terminal", "shown"), [("0", "Training: step 18 of 20"), ("1", "━")])
def test_a_long_fit_shows_progress_and_takes_every_step(terminal, shown, capsys, monkeypatch):
    monkeypatch.setattr("fewlabel.core.progress.QUIET_SECONDS", 0)
    monkeypatch.setenv("TTY_COMPATIBLE", terminal)
    monkeypatch.setenv("TERM", "xterm")
    assert len(descend(20, title="Training")) == 20
    captured = capsys.readouterr()
    assert shown in captured.err
    assert captured.out == ""


def test_auto_takes_a_gpu_where_there_is_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert find_device("auto").type == "cuda"


def test_a_loss_that_is_not_finite_is_named_with_its_first_step():
    model = nn.ParameterList([torch.zeros(())])
    with pytest.raises(ValueError, match="is inf at step 6;"):
        training.train(lambda done: model[0] + (torch.inf if done >= 0.5 else 0), model, 10, 0.1)
