"""A filter changes what it is asked to, and nothing else."""

import io
import os
import signal
import struct
import time
from pathlib import Path
from subprocess import PIPE

import numpy
import pytest
from PIL import Image, ImageCms, PngImagePlugin

if os.name == "posix":
    import resource

AUTO = {"WGX_DEVICE": "auto"}
RANDOM = numpy.random.default_rng(0)
ENCODE = "-strict -1 -f yuv4mpegpipe -"


def y4m(header, *planes):
    return f"YUV4MPEG2 {header}\nFRAME\n".encode() + b"".join(numpy.asarray(x, "u1").tobytes() for x in planes)


def samples(stream):
    return numpy.frombuffer(stream.split(b"FRAME\n", 1)[1], "u1").astype(int)


def shader(name, color):
    Path(f"{name}.wgsl").write_text(
        f"fn pixel(xy: vec2u) -> vec4f {{ let c = textureLoad(source, xy, 0); return {color}; }}"
    )
    return f"{name}.wgsl"


@pytest.mark.parametrize(
    ("tags", "count"),
    [("C420jpeg", 59), ("It C420mpeg2", 59), ("C420paldv", 59), ("C411", 55), ("C422p10", 150), ("C444alpha", 140),
     ("Cmono XCOLORRANGE=LIMITED", 35), ("Cmono16", 70)],
)  # fmt: skip
def test_copy_gives_back_any_bytes(run_filter, tags, count):
    stream = y4m(f"W7 H5 {tags}", RANDOM.integers(0, 256, count))
    assert run_filter("copy", stream).stdout == stream


def test_colours_outside_the_gamut_stay(ffmpeg, run_filter):
    red = ffmpeg(f"-f rawvideo -pix_fmt rgb24 -s 1280x720 -i - -pix_fmt yuv420p {ENCODE}", b"\xff\0\0" * 1280 * 720)
    assert run_filter("copy", red).stdout == red
    assert run_filter(shader("same", "c"), red).stdout == red
    small = run_filter("blur scale --out-size 64x36", red).stdout
    assert set(samples(small)) == set(samples(red)) == {81, 90, 240}


def test_a_shader_that_changes_pixels_keeps_nothing_of_them(run_filter):
    stream = y4m("W64 H64 C444", RANDOM.integers(0, 256, 3 * 4096))
    assert set(samples(run_filter("grayscale", stream).stdout)[4096:]) == {128}
    assert set(samples(run_filter(shader("black", "vec4f(0, 0, 0, 1)"), stream).stdout)) == {16, 128}


def test_a_jpeg_source_is_bt601_at_any_size(ffmpeg, run_filter):
    Image.new("RGB", (1280, 720), (40, 183, 90)).save("in.jpg", quality=100)
    green = run_filter(shader("green", "c.ggga"), ffmpeg(f"-i in.jpg {ENCODE}")).stdout
    assert abs(samples(green)[0] - 183) <= 1


@pytest.mark.parametrize("is_raw", [False, True])
def test_a_colour_survives_a_change_of_size_and_a_second_pass(ffmpeg, run_filter, is_raw):
    encode = "-vf scale=out_color_matrix=bt709:flags=accurate_rnd -pix_fmt yuv420p " + (
        "-f rawvideo -" if is_raw else ENCODE
    )
    large = ffmpeg(f"-f rawvideo -pix_fmt rgb24 -s 1280x64 -i - {encode}", bytes([40, 183, 90]) * 1280 * 64)
    small = run_filter("scale --out-size 640x32" + " --format yuv420p --size 1280x64" * is_raw, large).stdout
    green = run_filter(shader("green", "c.ggga") + " --format yuv420p --size 640x32" * is_raw, small).stdout
    assert abs((green[0] if is_raw else samples(green)[0]) - (16 + 183 * 219 / 255)) <= 1.5
    if not is_raw:
        assert ffmpeg("-i - -f rawvideo -", small) == bytes(list(samples(small)))


@pytest.mark.parametrize("arguments", ["scale --out-size 4x8", "scale --out-size 6x20", "blur", "sharpen"])
def test_fields_stay_apart(run_filter, arguments):
    def fields(width, height):
        rows = [((81, 41), height, width), ((100, 150), height // 2, width // 2), ((160, 110), height // 2, width // 2)]
        return numpy.concatenate([numpy.tile(pair, count // 2).repeat(length) for pair, count, length in rows])

    stream = y4m("W2 H4 It C420mpeg2", fields(2, 4))
    size = map(int, (arguments.split() + ["", "2x4"])[2].split("x"))
    assert list(samples(run_filter(arguments, stream).stdout)) == list(fields(*size))


@pytest.mark.parametrize(("tag", "place"), [("420jpeg", "center"), ("420mpeg2", "left"), ("420paldv", "topleft")])
@pytest.mark.parametrize("side", [8, 64])
def test_chroma_stays_where_its_siting_puts_it(ffmpeg, run_filter, tag, place, side):
    y, x = numpy.mgrid[:16, :16]
    stream = y4m(f"W32 H32 F1:1 C{tag}", numpy.full(1024, 128), 40 + 12 * x, 40 + 12 * y)
    scale = f"scale={side}:{side}:flags=bilinear+accurate_rnd:in_chroma_loc={place}:out_chroma_loc={place}"
    theirs = ffmpeg(f"-i - -vf {scale} {ENCODE}", stream)
    ours = run_filter(f"scale --out-size {side}x{side}", stream).stdout
    edge = max(side // 16, 1)
    errors = (samples(ours) - samples(theirs))[side * side :].reshape(2, side // 2, side // 2)[
        :, edge:-edge, edge:-edge
    ]
    assert abs(errors).max() <= 2 and abs(errors.mean()) < 0.6


@pytest.mark.parametrize("tag", ["420jpeg", "420mpeg2", "420paldv", "411", "422"])
def test_a_change_of_brightness_blurs_no_chroma(run_filter, tag):
    chroma = RANDOM.integers(110, 146, 256 if tag == "422" else 128)
    stream = y4m(f"W16 H16 C{tag}", numpy.full(256, 120), chroma)
    assert list(samples(run_filter(shader("light", "c + 10.0 / 219"), stream).stdout)) == [130] * 256 + list(chroma)


def test_an_invisible_pixel_lends_no_colour(run_filter):
    def result(arguments, pixels=(0, 0, 255, 255, 0, 255, 0, 0)):
        return list(run_filter(f"{arguments} --format rgba --size 2x1", bytes(pixels)).stdout)

    assert result("scale --out-size 1x1") == [0, 0, 255, 128]
    blurred = result("blur")
    assert blurred[:3] == blurred[4:7] == [0, 0, 255] and 0 < blurred[7] < blurred[3] < 255
    assert result("edges")[:4] == [0, 0, 0, 255]
    assert result("sharpen", [9, 99, 9, 255, 0, 255, 0, 0])[:4] == [9, 99, 9, 255]
    # As screen grabbers write them.
    assert result("scale --out-size 1x1", [10, 20, 30, 0, 30, 40, 50, 0]) == [20, 30, 40, 0]


@pytest.mark.posix
def test_a_recording_keeps_its_whole_frames_when_the_disk_fills(wgx):
    # It is this large since a software adapter keeps its memory in a file too.
    limit, frame = 150 * 2**20 + 1000, RANDOM.bytes(2**20)
    with wgx.start(
        "filter", "copy", "--size", "512x512", "-o", "rec.raw", stdin=PIPE, stderr=PIPE, env=AUTO
    ) as process:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (limit, limit))
        assert b"cannot write" in process.communicate(frame * 160)[1]
    assert process.returncode == 1 and Path("rec.raw").read_bytes() == frame * 150


@pytest.mark.posix
@pytest.mark.parametrize("end", ["SIGHUP", "SIGKILL"])
def test_a_recording_keeps_its_whole_frames_after_a_signal(wgx, end):
    stream = b"YUV4MPEG2 W2 H1 Cmono\n" + b"FRAME\nab" * 3
    with wgx.start("filter", "copy", "-o", "rec.y4m", stdin=PIPE, bufsize=0, env=AUTO) as process:
        process.stdin.write(stream + b"FRAME\na")
        while process.poll() is None and not (Path("rec.y4m").exists() and Path("rec.y4m").read_bytes() == stream):
            time.sleep(0.05)
        process.send_signal(signal.Signals[end])
        assert process.wait(60) == -signal.Signals[end]
    assert Path("rec.y4m").read_bytes() == stream


def test_a_filter_can_print_and_assert(run_filter):
    Path("k.wgsl").write_text(
        'fn pixel(xy: vec2u) -> vec4f { print("at {}", frame.index); assert(frame.index < 2); return vec4f(1); }'
    )
    result = run_filter("k.wgsl --size 1x1 --format gray", bytes(3), status=1)
    assert result.stdout == b"\xff\xff" and result.stderr.splitlines()[:3] == [b"at 0", b"at 1", b"at 2"]
    assert b"k.wgsl:1:61: this assertion failed" in result.stderr


@pytest.mark.parametrize("name", ["gray16be", "ya16be", "rgb48be", "rgba64be"])
def test_a_png_keeps_its_16_bits(ffmpeg, run_filter, name):
    values = RANDOM.integers(0, 65536, 12, "u2").astype(">u2")
    width = {"gray16be": 12, "ya16be": 6, "rgb48be": 4, "rgba64be": 3}[name]
    ffmpeg(f"-f rawvideo -pix_fmt {name} -s {width}x1 -i - in.png", values.tobytes())
    run_filter(f"{shader('invert', '1 - c')} -i in.png -o out.png")
    assert ffmpeg("-i out.png -f rawvideo -") == (65535 - values).astype(">u2").tobytes()
    assert b"16 bits" in run_filter("copy -i in.png -o out.jpg", status=1).stderr
    assert not Path("out.jpg").exists()


@pytest.mark.parametrize("source", ["png", "jpg"])
@pytest.mark.parametrize("target", ["png", "jpg"])
def test_a_pictures_profile_and_notes_are_passed_on(run_filter, source, target):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif[0x0112], exif[0x010F] = 6, "Maker"
    text.add_text("Title", "Dawn", zip=True)
    Image.new("RGB", (4, 2)).save(
        f"in.{source}", icc_profile=profile, exif=exif, dpi=(300, 300), pnginfo=text, comment="Dusk"
    )
    run_filter(f"copy -i in.{source} -o out.{target}")
    result = Image.open(f"out.{target}")
    assert (result.size, result.info["icc_profile"], dict(result.getexif())) == (
        (2, 4),
        profile,
        {0x0112: 1, 0x010F: "Maker"},
    )
    assert round(result.info["dpi"][0]) == 300
    if source == target:
        assert result.info.get("Title") == "Dawn" or result.info["comment"] == b"Dusk"


def test_a_thumbnail_of_the_unfiltered_picture_is_not(run_filter):
    entries = struct.pack("<HHIIHHII", 0x201, 4, 1, 44, 0x202, 4, 1, 6)
    exif = b"Exif\0\0II*\0" + struct.pack("<IHIH", 8, 0, 14, 2) + entries + bytes(4) + b"secret"
    segments = [
        (0xE1, b"http://ns.adobe.com/xap/1.0/\0<x>author<xmp:Thumbnails>secret</xmp:Thumbnails></x>"),
        (0xE1, b"http://ns.adobe.com/xmp/extension/\0secret"),
        (0xED, b"Photoshop 3.0\x008BIM\xff\xd8\xff\xe0secret\xff\xd9caption"),
    ]
    extra = b"".join(struct.pack(">BBH", 255, marker, len(data) + 2) + data for marker, data in segments)
    Image.new("RGB", (4, 2)).save("in.jpg", exif=exif, extra=extra)
    assert Path("in.jpg").read_bytes().count(b"secret") == 4
    result = run_filter("blur -i in.jpg").stdout
    assert [word in result for word in (b"secret", b"<x>author</x>", b"caption")] == [False, True, True]


def test_files_of_several_pictures(wgx, run_filter):
    first, second = Image.new("L", (8, 8), 50), Image.new("L", (8, 8), 200)
    first.save("anim.png", save_all=True, append_images=[second])
    first.save("two.jpg", "MPO", save_all=True, append_images=[second])
    before = Path("anim.png").read_bytes(), Path("two.jpg").read_bytes()
    assert b"several pictures" in run_filter("copy -i anim.png -o anim.png", status=1).stderr
    assert "animated" in wgx.fails("eval", "x", "x=anim.png", "-o", "anim.png")
    assert b"would be lost" in run_filter("copy -i two.jpg -o two.jpg", status=1).stderr
    assert before == (Path("anim.png").read_bytes(), Path("two.jpg").read_bytes())
    assert Image.open(io.BytesIO(run_filter("copy -i two.jpg").stdout)).tobytes() == first.tobytes()


def test_what_follows_a_picture_is_not_lost(run_filter):
    for progressive in False, True:
        Image.new("RGB", (8, 8)).save("in.jpg", progressive=progressive, extra=b"\xff\xeb\0\6mark")
        run_filter("copy -i in.jpg -o in.jpg")
        assert b"mark" in Path("in.jpg").read_bytes()
        Image.new("RGB", (8, 8)).save("in.jpg", progressive=progressive)
        Path("in.jpg").write_bytes(Path("in.jpg").read_bytes() + b"\0\0\0\x18ftypmp42")
        assert b"would be lost" in run_filter("copy -i in.jpg -o in.jpg", status=1).stderr


@pytest.mark.parametrize("stream", [b"", b"YUV4MPEG2 W2 H2\n"])
def test_no_frames_replace_no_file(run_filter, stream):
    Path("old.y4m").write_bytes(b"precious")
    assert b"no frame" in run_filter("copy -o old.y4m", stream, status=1).stderr
    assert Path("old.y4m").read_bytes() == b"precious"


def test_a_new_size_keeps_the_shape_and_says_the_range(run_filter):
    result = run_filter("scale --out-size 64x36 --range full", y4m("W45 H36 A64:45 C444", numpy.zeros(3 * 45 * 36)))
    assert result.stdout.startswith(b"YUV4MPEG2 W64 H36 A1:1 C444 XCOLORRANGE=FULL\n")
    result = run_filter("copy --range full", y4m("W2 H2 C444 XCOLORRANGE=LIMITED", numpy.zeros(12)))
    assert result.stdout.startswith(b"YUV4MPEG2 W2 H2 C444 XCOLORRANGE=FULL\n")


@pytest.mark.parametrize("order", ["Ip", "It"])
def test_a_ramp_of_chroma_stays_one_when_it_is_enlarged(run_filter, order):
    ramp = 40 + 8 * numpy.arange(16)
    result = samples(run_filter("scale --out-size 2x64", y4m(f"W2 H32 {order}", [128] * 64, ramp, ramp)).stdout)
    assert list(result[128 + 4 : 128 + 28]) == list(38 + 4 * numpy.arange(4, 28))
