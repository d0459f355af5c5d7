"""Runs the two example networks on their published weights, and compares them with PyTorch's on the CPU.

It needs torch, timm, transformers and pillow, and downloads the two models. WGX_DEVICE chooses wgx's device.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy
import timm
import torch
import transformers
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps

RESNET = "timm/resnet18.a1_in1k"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [
    "The cat sleeps on the warm windowsill.",
    "A kitten is napping in the sun.",
    "Rain.",
    "Interest rates rose by a quarter of a point on Tuesday, and the bank said that more would follow. " * 5,
]


def resnet_logits(photo: Path) -> Any:
    pixels = numpy.array(ImageOps.exif_transpose(Image.open(photo)).convert("RGB"))
    x = torch.from_numpy(pixels).permute(2, 0, 1)[None].double() / 255
    height, width = (235 * size // min(pixels.shape[:2]) for size in pixels.shape[:2])
    x = torch.nn.functional.interpolate(x, (height, width), mode="bicubic", antialias=True)
    x = x[..., (height - 224) // 2 :, (width - 224) // 2 :][..., :224, :224]
    model = timm.create_model(f"hf_hub:{RESNET}", pretrained=True).eval()
    mean, deviation = (torch.tensor(model.pretrained_cfg[key]).reshape(3, 1, 1) for key in ("mean", "std"))
    return model((x.float() - mean) / deviation)[0].numpy()


def minilm_embeddings(tokens: Any) -> Any:
    outputs = transformers.AutoModel.from_pretrained(MINILM).eval()(**tokens).last_hidden_state
    mask = tokens["attention_mask"][..., None]
    return torch.nn.functional.normalize((outputs * mask).sum(1) / mask.sum(1)).numpy()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path, help="a JPEG or PNG")
    parser.add_argument(
        "--bin", type=Path, default=Path(__file__).parent.parent / "build/bin", help="the examples' folder"
    )
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)
    tokens = transformers.AutoTokenizer.from_pretrained(MINILM)(TEXTS, padding=True, return_tensors="pt")

    with tempfile.TemporaryDirectory() as folder:

        def run(example: str, model: str, given: Path) -> Any:
            result = Path(folder) / "result.npy"
            subprocess.run(
                [arguments.bin.resolve() / example, hf_hub_download(model, "model.safetensors"), given, result],
                check=True,
            )
            return numpy.load(result)

        numpy.save(Path(folder) / "ids.npy", tokens["input_ids"].numpy())
        logits = run("example_resnet18", RESNET, arguments.photo)
        embeddings = run("example_minilm", MINILM, Path(folder) / "ids.npy")

    expected = resnet_logits(arguments.photo)
    logit_error = abs(logits - expected).max()
    same_five = list(logits.argsort()[-5:]) == list(expected.argsort()[-5:])
    embedding_error = abs(embeddings - minilm_embeddings(tokens)).max()
    print(f"ResNet-18: logits within {logit_error:.1e}, and {'the same' if same_five else 'another'} top five.")
    print(f"MiniLM: embeddings within {embedding_error:.1e}.")
    return int(not (logit_error <= 1e-3 and same_five and embedding_error <= 1e-4))


if __name__ == "__main__":
    sys.exit(main())
