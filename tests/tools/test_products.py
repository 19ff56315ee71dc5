import pytest

torch = pytest.importorskip("torch")


def test_numpy_gives_the_outputs_and_gradients_that_torch_does():
    from tools.common.products import NumpyProducts

    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(5, 4), torch.nn.ReLU(inplace=True), torch.nn.Linear(4, 3, bias=False))
    inputs = torch.randn(2, 6, 5)

    def outputs_and_gradients():
        outputs = model(inputs)
        return outputs, torch.autograd.grad(outputs.square().sum(), list(model.parameters()))

    with NumpyProducts():
        by_numpy = outputs_and_gradients()
    torch.testing.assert_close(by_numpy, outputs_and_gradients())
