"""One seeded, resumable training loop for every model."""

import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from torch import nn

from tools.common.products import NumpyProducts
from tools.common.workspace import Workspace

log = logging.getLogger(__name__)


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalized updates (Jordan et al., 2024), which needs fewer steps than Adam.

    torch's own takes no convolution kernels and computes in bfloat16, which is slow on most CPUs.
    """

    def __init__(self, kernels: list[nn.Parameter], lr: float, decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        group = self.param_groups[0]
        for kernel in group["params"]:
            velocity = self.state[kernel].setdefault("velocity", torch.zeros_like(kernel))
            velocity.lerp_(kernel.grad, 0.1)
            update = _orthogonalize(kernel.grad.lerp(velocity, 0.9).flatten(1))
            # This scale gives the update the size of Adam's, so both take the same learning rate.
            scale = 0.2 * max(update.shape) ** 0.5
            kernel.mul_(1 - group["lr"] * group["decay"])
            kernel.add_(update.reshape(kernel.shape), alpha=-group["lr"] * scale)


def _orthogonalize(matrix: torch.Tensor) -> torch.Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalize(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


def _optimizers(
    model: nn.Module, rate: float, decay: float, pretrained: bool, new: nn.Module | None
) -> list[torch.optim.Optimizer]:
    def hidden(weight: nn.Parameter) -> bool:
        return not pretrained and weight.ndim > 1 and min(weight.flatten(1).shape) >= 24

    fresh = set(new.parameters() if new else ())
    learning = [weight for weight in model.parameters() if weight.requires_grad and weight not in fresh]
    kernels, rest = ([weight for weight in learning if hidden(weight) == wanted] for wanted in (True, False))
    adam = torch.optim.AdamW(rest, rate, weight_decay=0.01, fused=True)
    if new:
        adam.add_param_group({"params": list(new.parameters()), "lr_factor": 10})
    return [adam, Muon(kernels, rate, decay)] if kernels else [adam]


def quick_precision(model: nn.Module) -> AbstractContextManager[object]:
    """bfloat16 on a GPU, and on a processor with instructions for it. On any other it is slower than float32."""
    device = next(model.parameters()).device.type
    if device == "cuda" or torch.cpu._is_avx512_bf16_supported():
        return torch.autocast(device, torch.bfloat16)
    # numpy keeps its own number of threads, so it stands in for torch only on one core.
    return NumpyProducts() if torch.get_num_threads() == 1 else nullcontext()


def fit(
    space: Workspace,
    name: str,
    model: nn.Module,
    loss: Callable[[np.random.Generator], torch.Tensor],
    validate: Callable[[], str],
    *,
    steps: int,
    rate: float,
    decay: float = 0.1,
    pretrained: bool = False,
    new: nn.Module | None = None,
    checkpoints: int = 20,
) -> None:
    """Train `model`, going on from its checkpoint if there is one, and leave it in eval mode.

    Each step draws from a generator seeded by its number, so a resumed run equals an unbroken one.
    `new` is a part of a pretrained model that starts from nothing, and so learns ten times as fast.
    """
    steps = space.scaled(steps)
    model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizers = _optimizers(model, rate, decay, pretrained, new)
    checkpoint, done = f"{name}.checkpoint", 0
    if (space.work / checkpoint).exists():
        saved = space.load(checkpoint)
        done = saved["step"]
        model.load_state_dict(saved["model"])
        for optimizer, state in zip(optimizers, saved["optimizers"], strict=False):
            optimizer.load_state_dict(state)

    started, losses = time.monotonic(), []
    for step in range(done + 1, steps + 1):
        random = np.random.default_rng([space.seed, step])
        torch.manual_seed(int(random.integers(2**31)))
        model.train()
        model.zero_grad()
        with quick_precision(model):
            value = loss(random)
        value.backward()
        if pretrained:
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        losses.append(value.detach())
        warm_up, cool_down = step / (0.03 * steps), (steps + 1 - step) / (0.75 * steps)
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate * group.get("lr_factor", 1) * min(warm_up, cool_down, 1.0)
            optimizer.step()
        if step == steps or step % max(steps // checkpoints, 1) == 0:
            states = [optimizer.state_dict() for optimizer in optimizers if step < steps]
            space.save(checkpoint, {"step": step, "model": model.state_dict(), "optimizers": states})
            model.eval()
            elapsed, mean = time.monotonic() - started, torch.stack(losses).mean()
            log.info("%s %d/%d, %.0f s, loss %.3f; valid: %s", name, step, steps, elapsed, mean, validate())
            losses.clear()
    model.eval()


@torch.no_grad()
def predict(
    model: Callable[[torch.Tensor], torch.Tensor], inputs: np.ndarray | torch.Tensor, batch: int = 64
) -> np.ndarray:
    """Run a model over many inputs, which are on its device."""
    return torch.cat([model(part) for part in torch.as_tensor(inputs).split(batch)]).cpu().numpy()
