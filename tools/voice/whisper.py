"""The teacher's ears: the first layers of Whisper's encoder, on a batch of short excerpts."""

import torch
from torch.nn import functional

from edge_emotion.perception.voice.features import FFT_SIZE, HOP, SAMPLE_RATE, STEP_FRAMES, UTTERANCE_FRAMES
from edge_emotion.perception.words import spectrogram
from tools.common.pretrained import pretrained_file, pretrained_weights
from tools.common.training import quick_precision
from tools.voice.excerpts import Excerpts
from tools.voice.tapes import Tapes

SILENT_FRAMES = 32
"""Whisper pads its input to 30 s. Its middle layers do as well with a little silence, at a tenth of the cost."""
STEPS = UTTERANCE_FRAMES // STEP_FRAMES
LEVEL = 0.08


class WhisperLayers:
    def __init__(self, pretrained: str, layers: tuple[int, ...], device: torch.device) -> None:
        """`layers` are those whose outputs are wanted, counted from 1."""
        from transformers import WhisperConfig
        from transformers.audio_utils import mel_filter_bank
        from transformers.models.whisper.modeling_whisper import WhisperEncoder

        config = WhisperConfig.from_json_file(pretrained_file(pretrained, "config.json"))
        config.encoder_layers = max(layers)
        with torch.device("meta"):
            encoder = WhisperEncoder(config)
        weights = pretrained_weights(pretrained)
        encoder.load_state_dict({name: weights[f"model.encoder.{name}"] for name in encoder.state_dict()}, assign=True)
        self._encoder = encoder.to(device, torch.float32).eval()
        self._layers = layers
        bins = spectrogram.FFT_SIZE // 2 + 1
        filters = mel_filter_bank(bins, config.num_mel_bins, 0, SAMPLE_RATE / 2, SAMPLE_RATE, "slaney", "slaney")
        self._filters = torch.from_numpy(filters.T).to(device, torch.float32)

    def _spectrogram(self, sound: torch.Tensor) -> torch.Tensor:
        window = torch.hann_window(spectrogram.FFT_SIZE, device=sound.device)
        spectrum = torch.stft(sound, spectrogram.FFT_SIZE, HOP, window=window, return_complex=True)[..., :-1]
        logarithm = (self._filters @ spectrum.abs().square()).clamp(min=1e-10).log10()
        return (torch.maximum(logarithm, logarithm.amax((1, 2), keepdim=True) - spectrogram.RANGE) + 4) / 4

    @torch.no_grad()
    def __call__(self, excerpts: Excerpts, tapes: Tapes) -> torch.Tensor:
        """(excerpts, STEPS, channels), with the wanted layers side by side, and a step for each 80 ms.

        A batch costs as much as if all its excerpts were as long as the longest.
        """
        frames = int(excerpts.frames.max()) // STEP_FRAMES * STEP_FRAMES + SILENT_FRAMES
        # Whisper's frames are centred on their time, and ours begin there.
        sound = excerpts.sound(tapes, frames * HOP, lead=-FFT_SIZE // 2)
        sound *= LEVEL * (torch.arange(frames * HOP, device=tapes.device) < excerpts.frames * HOP)
        hidden = self._spectrogram(sound)
        outputs = []
        with quick_precision(self._encoder):
            hidden = functional.gelu(self._encoder.conv2(functional.gelu(self._encoder.conv1(hidden))))
            hidden = hidden.transpose(1, 2) + self._encoder.embed_positions.weight[: frames // 2]
            for number, layer in enumerate(self._encoder.layers, 1):
                hidden = layer(hidden, None)
                if number == 1:  # Steps of 40 ms do for the other layers, at half the cost.
                    hidden = hidden.unflatten(1, (-1, 2)).mean(2)
                if number in self._layers:
                    steps = hidden.float().unflatten(1, (frames // STEP_FRAMES, -1)).mean(2)
                    outputs.append(functional.layer_norm(steps, steps.shape[2:]))
        return functional.pad(torch.cat(outputs, 2), (0, 0, 0, STEPS))[:, :STEPS]


def heard_steps(excerpts: Excerpts) -> torch.Tensor:
    """(excerpts, STEPS, 1): whether each step lies inside its excerpt."""
    return (torch.arange(STEPS, device=excerpts.frames.device) < excerpts.frames // STEP_FRAMES)[..., None]


def pooled(steps: torch.Tensor, excerpts: Excerpts) -> torch.Tensor:
    """The mean and the deviation of each channel over each excerpt."""
    heard = heard_steps(excerpts)
    mean = (steps * heard).sum(1) / heard.sum(1)
    variance = ((steps - mean[:, None]) * heard).square().sum(1) / heard.sum(1)
    return torch.cat([mean, variance.sqrt()], 1)
