import pytest

torch = pytest.importorskip("torch")

from sparring.bots.tuned_llm.training.soap import DECAY, MOMENTUM, soap_direction  # noqa: E402


def test_on_a_vector_it_is_adam():
    torch.manual_seed(0)
    ours, theirs, state = torch.zeros(5), torch.zeros(5), {}
    adam = torch.optim.Adam([theirs], 1.0, (MOMENTUM, DECAY))
    for step in range(10):
        theirs.grad = torch.randn(5)
        ours -= soap_direction(theirs.grad, state, step)
        adam.step()
    assert torch.allclose(ours, theirs, atol=1e-4)


def test_on_correlated_inputs_it_learns_far_more_than_adam():
    torch.manual_seed(0)
    mixing = torch.logspace(0, -2, 12)[:, None] * torch.linalg.qr(torch.randn(12, 12)).Q
    inputs, target = torch.randn(200, 12) @ mixing, torch.randn(12, 4)

    def final_loss(shape):
        weight, state = torch.zeros(12, 4), {}
        for step in range(150):
            errors = inputs @ (weight - target)
            direction = soap_direction((inputs.T @ errors).view(shape), state, step)
            weight -= 0.1 * (1 - step / 150) * direction.view(12, 4)
        return errors.square().mean()

    assert final_loss((12, 4)) < final_loss((48,)) / 10
