"""Real ffmpeg on both sides, and the shipped shaders beside ffmpeg's, Pillow's or NumPy's."""

import io
from pathlib import Path

import numpy
import pytest
from PIL import Image

WIDTH, HEIGHT = 66, 38
SIZE = f"{WIDTH}x{HEIGHT}"
EXACT = "flags=accurate_rnd+full_chroma_int+bitexact+neighbor"


def clip(frames=3):
    """Smooth, pale and moving, so that subsampled colours stay inside the gamut."""
    t, y, x = numpy.ogrid[:frames, :HEIGHT, :WIDTH]
    waves = [numpy.sin(x / 9 + t), numpy.sin(y / 7 - t), numpy.cos((x + y) / 11 + t)]
    return (numpy.stack(numpy.broadcast_arrays(*waves), -1) * 90 + 128).astype("uint8")


def noise(frames=3):
    return numpy.random.default_rng(0).integers(0, 256, (frames, HEIGHT, WIDTH, 3), dtype="uint8")


def from_rgb(options):
    return f"-f rawvideo -pix_fmt rgb24 -s {SIZE} -r 30000/1001 -i - {options} -"


def worst(a, b, dtype="uint8"):
    a, b = (numpy.frombuffer(x, dtype) if isinstance(x, bytes) else numpy.ravel(x) for x in (a, b))
    assert a.size == b.size
    return abs(a.astype(float) - b).max()


def rgb_filter(run_filter, arguments, frames):
    return run_filter(f"{arguments} --format rgb24 --size {SIZE}", frames.tobytes()).stdout


ROTATE = "fn pixel(xy: vec2u) -> vec4f { return textureLoad(source, xy, 0).gbra; }"


@pytest.mark.parametrize("name", "bgra rgba rgb24 gray yuv420p nv12".split())
def test_raw_formats(ffmpeg, run_filter, name):
    Path("rotate.wgsl").write_text(ROTATE)
    raw = ffmpeg(from_rgb(f"-pix_fmt {name} -f rawvideo"), clip().tobytes())
    assert run_filter(f"copy --format {name} --size {SIZE}", raw).stdout == raw
    rotated = run_filter(f"rotate.wgsl --format {name} --size {SIZE}", raw).stdout
    decode = f"-f rawvideo -pix_fmt {name} -s {SIZE} -i - -vf scale={EXACT} -pix_fmt rgb24 -f rawvideo -"
    before = numpy.frombuffer(ffmpeg(decode, raw), "uint8").reshape(-1, 3)
    # Rotating moves detail from luma into chroma, which 4:2:0 then averages.
    assert worst(ffmpeg(decode, rotated), before[:, [1, 2, 0]]) <= (10 if name in ("yuv420p", "nv12") else 0)


Y4M = "yuv420p yuvj420p yuv411p yuv422p yuv444p yuva444p gray gray10le yuv420p10le yuv422p10le yuv444p10le".split()


@pytest.mark.parametrize(
    ("name", "options"),
    [(name, "") for name in Y4M] + [("yuv420p", f"-chroma_sample_location {place}") for place in ["left", "topleft"]],
)
def test_y4m_is_copied_with_its_header(ffmpeg, run_filter, name, options):
    stream = ffmpeg(from_rgb(f"-pix_fmt {name} {options} -strict -1 -f yuv4mpegpipe"), clip().tobytes())
    result = run_filter("copy", stream)
    assert result.stderr == b""
    assert result.stdout.split(b"\n")[0] == stream.split(b"\n")[0]
    planes = [ffmpeg("-i - -f rawvideo -", data) for data in (stream, result.stdout)]
    assert worst(*planes, "<u2" if "10" in name else "uint8") <= 1


@pytest.mark.parametrize("name", ["yuv444p", "yuv444p10le"])
@pytest.mark.parametrize("matrix", ["bt601", "bt709"])
@pytest.mark.parametrize("levels", ["full", "limited"])
def test_colours_agree_with_ffmpeg(ffmpeg, run_filter, name, matrix, levels):
    def encode(frames):
        scale = f"-vf format=gbrp,scale={EXACT}:out_color_matrix={matrix}:out_range={levels}"
        return ffmpeg(from_rgb(f"{scale} -pix_fmt {name} -strict -1 -f yuv4mpegpipe"), frames.tobytes())

    Path("rotate.wgsl").write_text(ROTATE)
    ours = run_filter(f"rotate.wgsl --matrix {matrix}", encode(noise())).stdout
    planes = [ffmpeg("-i - -f rawvideo -", data) for data in (ours, encode(noise()[..., [1, 2, 0]]))]
    assert worst(*planes, "<u2" if "10" in name else "uint8") <= (4 if "10" in name else 2)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("edges --set gain=0.25", "format=gbrp,sobel=scale=0.25"),
        ("sharpen", "format=gbrp,convolution=" + ":".join(["0|-1|0|-1|5|-1|0|-1|0"] * 3)),
        ("grayscale", f"scale={EXACT},format=gray"),
        ("trails --set decay=0.8", "format=gbrp,lagfun=decay=0.8"),
    ],
)
def test_shipped_shaders_agree_with_ffmpeg(ffmpeg, run_filter, ours, theirs):
    expected = ffmpeg(from_rgb(f"-vf {theirs} -pix_fmt rgb24 -f rawvideo"), noise().tobytes())
    both = expected, rgb_filter(run_filter, ours, noise())
    # ffmpeg mirrors at the border, and wgx repeats it.
    assert worst(*(numpy.frombuffer(x, "uint8").reshape(noise().shape)[:, 1:-1, 1:-1] for x in both)) <= 1


def test_blur_and_difference_agree_with_numpy(run_filter):
    taps = numpy.exp(-0.5 * (numpy.arange(-6, 7) / 1.5) ** 2)
    blurred = noise().astype(float)
    for axis in (1, 2):
        blurred = numpy.apply_along_axis(
            lambda x: numpy.convolve(numpy.pad(x, 6, "edge"), taps / taps.sum(), "valid"), axis, blurred
        )
    assert worst(rgb_filter(run_filter, "blur --set sigma=1.5", noise()), blurred) < 0.7
    changes = abs(numpy.diff(blurred, axis=0, prepend=blurred[:1]))
    assert worst(rgb_filter(run_filter, "blur difference --set 1.sigma=1.5", noise()), changes) < 0.8


@pytest.mark.parametrize("size", [(19, 11), (200, 39), (1, 1)])
def test_scale_agrees_with_pillow(run_filter, size):
    expected = Image.fromarray(noise(1)[0]).resize(size, Image.BILINEAR)
    assert worst(rgb_filter(run_filter, f"scale --out-size {size[0]}x{size[1]}", noise(1)), expected.tobytes()) <= 1


def test_chroma_key_shows_a_picture_or_a_stream(run_filter):
    frames = numpy.empty_like(noise())
    frames[:, :, :30], frames[:, :, 30:] = (20, 200, 40), (200, 150, 120)
    expected = frames.copy()
    Image.new("RGB", (5, 4), (1, 2, 250)).save("blue.png")
    expected[:, :, :30] = (1, 2, 250)
    assert rgb_filter(run_filter, "chromakey --second blue.png", frames) == expected.tobytes()
    noise(2).tofile("two.rgb")
    expected[:, :, :30] = noise(2)[[0, 1, 1], :, :30]
    assert worst(rgb_filter(run_filter, "chromakey --second two.rgb", frames), expected) <= 1


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_a_png_is_one_frame(run_filter, mode):
    picture = Image.fromarray(noise(4).reshape(-1, WIDTH, 4)).convert(mode)
    picture.save("in.png")
    run_filter("copy -i in.png -o out.png")
    for result in Image.open("out.png"), Image.open(io.BytesIO(run_filter("copy", Path("in.png").read_bytes()).stdout)):
        assert (result.mode, result.tobytes()) == (mode, picture.tobytes())
    run_filter("copy -i in.png -o out.jpg")
    assert worst(Image.open("out.jpg").tobytes(), picture.convert(mode.rstrip("A")).tobytes()) < 40
    assert b"several pictures" in run_filter("copy", Path("in.png").read_bytes() * 2, status=1).stderr


def test_a_jpeg_is_turned_upright(run_filter):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(clip()[0]).save("in.jpg", exif=exif)
    upright = numpy.rot90(numpy.asarray(Image.open("in.jpg")), -1)
    run_filter("copy -i in.jpg -o out.png")
    assert worst(Image.open("out.png").tobytes(), upright) <= 1
    assert Image.open(io.BytesIO(run_filter("copy -i in.jpg").stdout)).format == "JPEG"
