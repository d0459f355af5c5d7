"""The two example programs, on small random weights. `wgx bench` checks the networks' arithmetic."""

import subprocess

import numpy
import pytest
import safetensors.numpy
from PIL import Image

RANDOM = numpy.random.default_rng(4)


def run(root, example, weights, given):
    safetensors.numpy.save_file(
        {name: numpy.array(value, "f4") for name, value in weights.items()}, "model.safetensors"
    )
    command = [root / f"build/bin/example_{example}", "model.safetensors", given, "out.npy"]
    result = subprocess.run(command, env={"WGX_DEVICE": "cpu"}, capture_output=True, text=True)
    return numpy.load("out.npy") if result.returncode == 0 else result.stderr


def colour_meter():
    """A ResNet-18 whose first three logits are 3 more than the mean of each colour, once that is normalised."""
    weights = {"fc.weight": numpy.eye(5, 3), "fc.bias": numpy.zeros(5)}

    def add(conv, norm, gain, shift=0):
        weights[f"{conv}.weight"] = gain * numpy.eye(3).reshape(3, 3, 1, 1)
        for part, value in {"weight": 1, "bias": shift, "running_mean": 0, "running_var": 1 - 1e-5}.items():
            weights[f"{norm}.{part}"] = numpy.full(3, value)

    add("conv1", "bn1", 1, 3)
    for block in (f"layer{layer}.{i}" for layer in range(1, 5) for i in range(2)):
        add(f"{block}.conv1", f"{block}.bn1", 0)
        add(f"{block}.conv2", f"{block}.bn2", 0)
        add(f"{block}.downsample.0", f"{block}.downsample.1", 1)
    return weights


@pytest.mark.parametrize(("mode", "size"), [("RGB", (500, 301)), ("L", (60, 90)), ("RGBA", (235, 235))])
def test_resnet_scales_any_picture_as_pillow_does(wgx, root, mode, size):
    noise = RANDOM.integers(60, 200, (size[1], size[0], 3), "u1")
    Image.fromarray(noise).convert(mode).save("photo.png")
    scaled = [235 * side // min(size) for side in size]
    bands = Image.open("photo.png").convert("RGB").split()
    x = numpy.array([band.convert("F").resize(scaled, Image.BICUBIC) for band in bands])
    x = x[:, (scaled[1] - 224) // 2 :, (scaled[0] - 224) // 2 :][:, :224:2, :224:2]
    windows = numpy.lib.stride_tricks.sliding_window_view(numpy.pad(x, ((0, 0), (1, 1), (1, 1))), (3, 3), (1, 2))
    colours = windows[:, ::16, ::16].max((3, 4)).mean((1, 2)) / 255
    expected = (colours - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225] + 3
    numpy.testing.assert_allclose(run(root, "resnet18", colour_meter(), "photo.png")[:3], expected, atol=1e-4)


def test_minilm_ignores_padding_and_names_bad_input(wgx, root):
    shapes = {f"embeddings.{table}_embeddings.weight": (9, 24) for table in ("word", "position", "token_type")}
    layer = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    for name in [*layer, "intermediate.dense", "output.dense"]:
        shapes |= {f"encoder.layer.0.{name}.weight": (24, 24), f"encoder.layer.0.{name}.bias": (24,)}
    for name in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"]:
        shapes |= {f"{name}.LayerNorm.weight": (24,), f"{name}.LayerNorm.bias": (24,)}
    weights = {name: RANDOM.standard_normal(shape) / 3 for name, shape in shapes.items()}

    def embed(ids, weights=weights):
        numpy.save("ids.npy", ids)
        return run(root, "minilm", weights, "ids.npy")

    padded = embed([[1, 5, 2, 0, 0], [1, 3, 4, 8, 2]])
    numpy.testing.assert_allclose(padded[0], embed([[1, 5, 2]])[0], atol=1e-6)
    assert abs(padded[0] - padded[1]).max() > 0.01
    assert "index 9 is out of range" in embed([[1, 9]])
    assert "is this MiniLM" in embed([[1]], {"other": [0]})
