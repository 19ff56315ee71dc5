import numpy as np
import pytest

from edge_emotion.runtime.bundle import Bundle, shipped_folder
from tests.support.script import evidence
from tools.common.workspace import Workspace

CONVOLUTIONAL = ["detector", "landmarks", "expression", "gate", "fusion", "units"]


def test_a_run_that_was_killed_ends_with_the_same_weights(torch, tmp_path):
    from tools.common.layers import conv
    from tools.common.training import fit

    def train(work, killed_after=None):
        torch.manual_seed(0)
        model, steps = torch.nn.Sequential(conv(3, 24), torch.nn.Dropout(), conv(24, 24)), []

        def loss(random):
            if len(steps) == killed_after:
                raise KeyboardInterrupt
            steps.append(model(torch.from_numpy(random.random((2, 3, 4, 4), np.float32))))
            return (steps[-1] - 1).square().mean()

        fit(Workspace(tmp_path, tmp_path / work), "toy", model, loss, str, steps=12, rate=0.01)
        return model.state_dict(), len(steps)

    with pytest.raises(KeyboardInterrupt):
        train("broken", killed_after=5)
    (resumed, steps), (unbroken, _) = train("broken"), train("whole")
    assert steps == 7
    assert all(torch.equal(resumed[name], unbroken[name]) for name in unbroken)


@pytest.mark.parametrize("name", CONVOLUTIONAL)
def test_a_shipped_convolutional_model_has_only_portable_layers_in_static_int8(torch, name):
    import onnx

    graph = onnx.load(shipped_folder() / f"{name}.int8.onnx").graph
    portable = {
        "Conv",
        "Add",
        "Relu",
        "Resize",
        "GlobalAveragePool",
        "SpaceToDepth",
        "Constant",
        "QuantizeLinear",
        "DequantizeLinear",
    }
    assert {node.op_type for node in graph.node} <= portable
    assert all(side.dim_value > 0 for side in graph.input[0].type.tensor_type.shape.dim)
    stored, makers = {each.name: each for each in graph.initializer}, {node.output[0]: node for node in graph.node}
    for convolution in (node for node in graph.node if node.op_type == "Conv"):
        assert makers[convolution.input[0]].op_type == "DequantizeLinear"
        assert stored[makers[convolution.input[1]].input[0]].data_type == onnx.TensorProto.INT8


@pytest.mark.parametrize("name", [*CONVOLUTIONAL, "voice"])
def test_the_kept_float_weights_are_those_of_the_shipped_model(torch, name, smile, speech):
    from edge_emotion.capture.conditioning import to_grey
    from edge_emotion.perception.face.preprocess import Region, crop, pyramid, standardize
    from edge_emotion.perception.voice.features import log_mel, looped, mel_power
    from edge_emotion.tracking.learned_fusion import STEPS, history_step
    from tools.common.export import load_weights
    from tools.recipes import RECIPES

    grey, face, recipe = to_grey(smile), Region(320, 290, 190), RECIPES[name]
    example = {
        "detector": pyramid(grey)[0],
        "landmarks": standardize(crop(grey, face.scaled(1.4), 56)),
        "expression": standardize(crop(grey, face, 48)),
        "units": standardize(crop(grey, face, 48)),
        "gate": log_mel(mel_power(speech)[:288]),
        "voice": looped(log_mel(mel_power(speech)[:288])),
        "fusion": np.tile(history_step(evidence("happy"), evidence("sad"), True)[None, :, None], STEPS),
    }[name][None]
    outputs = load_weights(recipe.network(), recipe.weights(shipped_folder()))(torch.from_numpy(example))
    shipped = Bundle(backend="onnxruntime").model(recipe.spec).run
    expected = np.concatenate([output.detach().numpy().ravel() for output in outputs])
    got = np.concatenate([output.ravel() for output in shipped(example)])
    assert np.linalg.norm(got - expected) < 0.1 * np.linalg.norm(expected)


def test_calibration_finds_the_temperature_that_made_the_labels(torch):
    from tools.calibration import fit_calibration

    random = np.random.default_rng(0)
    logits = random.normal(0, 4, (4000, 7))
    temperature, _ = fit_calibration(logits, (logits / 2 + random.gumbel(size=logits.shape)).argmax(1))
    assert temperature == pytest.approx(2, rel=0.1)


def test_a_corpus_that_is_left_out_reaches_no_recipe(tmp_path):
    (tmp_path / "voices.csv").write_text("path,split,corpus\na,train,near\nb,train,far\nc,valid,far\n")
    assert [row["corpus"] for row in Workspace(tmp_path, leave_out="far").rows("voices.csv")] == ["near"]
