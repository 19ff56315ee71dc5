"""Random numbers for augmenting a whole batch at once, on the device that holds it."""

from dataclasses import dataclass

import torch

Bound = float | torch.Tensor


@dataclass(frozen=True)
class Dice:
    """Draws one number for each example, shaped to broadcast over it. torch's own generator supplies them."""

    shape: tuple[int, ...]
    device: torch.device

    @classmethod
    def of(cls, batch: torch.Tensor) -> "Dice":
        return cls((len(batch),) + (1,) * (batch.ndim - 1), batch.device)

    def uniform(self, low: Bound, high: Bound) -> torch.Tensor:
        return low + (high - low) * torch.rand(self.shape, device=self.device)

    def normal(self, deviation: float) -> torch.Tensor:
        """Nothing lies further out than 2.5 deviations."""
        return deviation * torch.randn(self.shape, device=self.device).clamp(-2.5, 2.5)

    def chance(self, probability: float) -> torch.Tensor:
        return self.uniform(0, 1) < probability

    def below(self, limit: int | torch.Tensor) -> torch.Tensor:
        """Whole numbers from 0 up to, but not including, the limit."""
        return torch.randint(2**62, self.shape, device=self.device) % limit
