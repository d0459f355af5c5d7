import struct
import zlib
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps


def picture(mode):
    y, x = numpy.mgrid[:21, :34]
    colours = numpy.stack([7 * x, 12 * y, 3 * (x + y), 255 - 5 * y], -1).astype("u1")
    return Image.fromarray(colours if "A" in mode else colours[..., :3]).convert(mode)


def pixels(image):
    return numpy.atleast_3d(numpy.asarray(image))


def png(width, height, rows, interlaced=0):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, interlaced)
    gamma = chunk(b"gAMA", struct.pack(">I", 100000))
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + gamma
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


@pytest.mark.parametrize(
    ("mode", "read_as"), [("1", "L"), ("L", "L"), ("LA", "LA"), ("P", "RGB"), ("RGB", "RGB"), ("RGBA", "RGBA")]
)
def test_png_of_each_kind_is_read_and_written(wgx, mode, read_as):
    picture(mode).save("x.png")
    expected = pixels(picture(mode).convert(read_as))
    assert_array_equal(wgx.eval("x", "x=x.png"), expected, strict=True)
    wgx.ok("eval", "x[::-1]", "x=x.png", "-o", "y.PNG")
    assert_array_equal(pixels(Image.open("y.PNG")), expected[::-1])


def test_png_with_transparency_16_bits_or_interlacing(wgx):
    picture("P").save("x.png", transparency=0)
    assert_array_equal(wgx.eval("x", "x=x.png"), pixels(Image.open("x.png").convert("RGBA")))
    Image.fromarray(numpy.array([[0, 257 * 100, 65535]], "u2")).save("x.png")
    assert wgx.eval("x", "x=x.png").ravel().tolist() == [0, 25700, 65535]
    Path("x.png").write_bytes(png(2, 2, bytes([0, 10, 0, 20, 0, 30, 40]), interlaced=1))
    assert wgx.eval("x", "x=x.png").ravel().tolist() == [10, 20, 30, 40]


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("progressive", [False, True])
def test_jpeg(wgx, mode, progressive):
    picture(mode).save("named_wrongly.png", "JPEG", progressive=progressive)
    expected = pixels(Image.open("named_wrongly.png").convert("L" if mode == "L" else "RGB"))
    assert_allclose(wgx.eval("x", "x=named_wrongly.png").astype(int), expected, atol=1)


@pytest.mark.parametrize("name", ["x.jpg", "x.png"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_come_upright(wgx, name, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    picture("RGB").save(name, exif=exif)
    assert_allclose(wgx.eval("x", f"x={name}").astype(int), pixels(ImageOps.exif_transpose(Image.open(name))), atol=1)


@pytest.mark.parametrize("name", ["x.jpg", "x.png"])
def test_a_cut_picture_is_refused(wgx, name):
    picture("RGB").save(name)
    data = Path(name).read_bytes()
    for length in [20, len(data) // 2, len(data) - 30]:
        Path(name).write_bytes(data[:length])
        assert "cut off or damaged" in wgx.fails("eval", "x", f"x={name}")


def test_a_picture_that_lies_about_its_size_is_refused(wgx):
    Path("x.png").write_bytes(png(40000, 40000, bytes(100)))
    assert "cannot hold 40000 by 40000 pixels" in wgx.fails("eval", "x", "x=x.png")
    picture("RGB").save("x.jpg", progressive=True)
    Path("x.jpg").write_bytes(
        Path("x.jpg").read_bytes().replace(struct.pack(">HH", 21, 34), struct.pack(">HH", 20000, 20000))
    )
    assert "cannot hold 20000 by 20000 pixels" in wgx.fails("eval", "x", "x=x.jpg")


def test_what_a_png_can_hold(wgx):
    wgx.ok("eval", "eye(2) > 0", "-o", "x.png")
    assert numpy.asarray(Image.open("x.png")).tolist() == [[255, 0], [0, 255]]
    assert "astype(round(x * 255), uint8)" in wgx.fails("eval", "eye(2)", "-o", "y.png")
    assert "(2, 2, 5)" in wgx.fails("eval", "zeros((2, 2, 5), uint8)", "-o", "y.png")
    assert not Path("y.png").exists()
