"""How wgx filter behaves in a pipeline."""

import json
import os
import random
import signal
import threading
import time
from pathlib import Path
from subprocess import PIPE

import pytest

if os.name == "posix":
    import pty

AUTO = {"WGX_DEVICE": "auto"}
PIPES = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "bufsize": 0, "env": AUTO}


def test_an_odd_size_and_the_fields_of_both_headers(run_filter):
    frames = b"FRAME\n" + bytes(range(100, 109)) + bytes(range(120, 128)), b"FRAME Ip Xmark\n" + bytes([128] * 17)
    stream = b"YUV4MPEG2 W3 H3 F1:1 C420jpeg Xown=1\n" + b"".join(frames)
    assert run_filter("copy", stream).stdout == stream
    smaller = run_filter("scale --out-size 1x2", stream).stdout
    assert smaller.startswith(b"YUV4MPEG2 W1 H2 F1:1 C420jpeg Xown=1\nFRAME\n")
    assert smaller.endswith(b"FRAME Ip Xmark\n" + bytes([128] * 4))


def test_no_colour_tag_means_420_and_the_rate_gives_the_time(run_filter):
    stream = b"YUV4MPEG2 W2 H2 F2:1\n" + (b"FRAME\n" + bytes([50, 60, 70, 80, 120, 130])) * 2
    assert run_filter("copy", stream).stdout == stream
    Path("time.wgsl").write_text("fn pixel(xy: vec2u) -> vec4f { return vec4f(frame.time); }")
    assert run_filter("time.wgsl", stream).stdout.endswith(bytes([126] * 4 + [128] * 2))
    assert run_filter("time.wgsl --size 1x1 --format gray --fps 510/2", bytes(3)).stdout == bytes([0, 1, 2])


def test_a_live_source_with_short_reads_is_not_held_up(quieted, wgx):
    with wgx.start("filter", "copy", "--size", "2x1", **PIPES) as process:
        process.stdin.write(bytes(range(5)))
        time.sleep(0.3)
        process.stdin.write(bytes(range(5, 16)))
        assert process.stdout.read(8) + process.stdout.read(8) == bytes(range(16))
        process.stdin.close()
        assert (process.stdout.read(), quieted(process.stderr.read()), process.wait()) == (b"", b"", 0)


def test_a_frame_that_starts_like_a_header_is_not_held_up(wgx, run_filter):
    with wgx.start("filter", "copy", "--size", "1x1", "--format", "gray", **PIPES) as process:
        process.stdin.write(b"Y")
        assert process.stdout.read(1) == b"Y"
    pink = b"\xff\xd8\xff\xff" * 1920 * 1080
    result = run_filter("copy", pink)
    assert result.stdout == pink
    assert b"1920x1080" in result.stderr


@pytest.mark.parametrize("blocks", [True, pytest.param(False, marks=pytest.mark.posix)])
def test_large_frames_keep_their_order_through_pipes_that_stall(wgx, blocks):
    frames = (b"FRAME\n" + random.Random(seed).randbytes(1201 * 1001) for seed in range(5))
    stream = b"YUV4MPEG2 W1201 H1001 Cmono XCOLORRANGE=FULL\n" + b"".join(frames)
    (their_input, entry), (way_out, their_output) = os.pipe(), os.pipe()
    os.set_blocking(their_input, blocks)
    os.set_blocking(their_output, blocks)

    def feed():
        with open(entry, "wb", 0) as file:
            for at in range(0, len(stream), 99991):
                file.write(stream[at : at + 99991])
                time.sleep(0.002)

    with wgx.start("filter", "copy", stdin=their_input, stdout=their_output, env=AUTO) as process:
        os.close(their_input)
        os.close(their_output)
        threading.Thread(target=feed, daemon=True).start()
        pieces = []
        with open(way_out, "rb", 0) as file:
            while piece := file.read(70001):
                pieces.append(piece)
                time.sleep(0.004)
        assert process.wait() == 0
    assert b"".join(pieces) == stream


def test_a_cut_off_frame(run_filter):
    result = run_filter("copy --size 2x1", bytes(range(13)), status=1)
    assert result.stdout == bytes(range(8))
    assert b"5 bytes were left" in result.stderr and b"size may be wrong" in result.stderr
    whole = b"YUV4MPEG2 W1 H1 Cmono\nFRAME\n\x07"
    for rest in b"FRA", b"FRAME\n", b"\x08FRAME\n\x09":
        run_filter("copy -o out.y4m", whole + rest, status=1)
        assert Path("out.y4m").read_bytes() == whole
    run_filter("copy -o out.y4m", whole[:-1], status=1)
    assert (Path("out.y4m").read_bytes(), os.listdir()) == (whole, ["out.y4m"])


@pytest.mark.posix
def test_a_closed_stdin_is_an_error_and_not_a_file_of_the_driver(wgx):
    assert "stdin: cannot read" in wgx.fails("filter", "copy", env=AUTO, preexec_fn=lambda: os.close(0))


def test_a_failed_run_does_not_replace_its_input(run_filter):
    Path("v.raw").write_bytes(bytes(range(100)))
    run_filter("grayscale --size 4x4 -i v.raw -o ./v.raw", status=1)
    assert Path("v.raw").read_bytes() == bytes(range(100))


def test_a_file_that_is_piped_into_its_replacement_outlasts_a_failure(run_filter):
    Path("k.wgsl").write_text("fn pixel(xy: vec2u) -> vec4f { assert(frame.index < 2); return vec4f(1); }")
    Path("v.raw").write_bytes(b"abc")
    result = run_filter("k.wgsl --size 1x1 --format gray -o v.raw", b"abc", status=1)
    (old,) = Path().glob("replaced-*.raw")
    assert (Path("v.raw").read_bytes(), old.read_bytes()) == (b"\xff\xff", b"abc")
    assert old.name.encode() in result.stderr
    run_filter("copy --size 1x1 --format gray -o v.raw", b"xy")
    assert (Path("v.raw").read_bytes(), list(Path().glob("replaced-*"))) == (b"xy", [old])


def test_a_raw_file_gives_way_to_a_rerun_and_not_to_a_failure(run_filter):
    for _ in range(2):
        run_filter("copy --size 1x1 --format gray --out-size 2x1 -o v.raw", b"ab")
    assert os.listdir() == ["v.raw"]
    run_filter("copy --size 4x1 --format gray -o v.raw", b"aaaaa", status=1)
    assert [old.read_bytes() for old in Path().glob("replaced-*")] == [b"aabb"]


@pytest.mark.parametrize("frames", [2, 3])
def test_a_file_outlasts_a_feeder_that_ends_between_its_frames(run_filter, frames):
    header, frame = b"YUV4MPEG2 W2 H1 Cmono\n", b"FRAME\nab"
    Path("v.y4m").write_bytes(header + frame * 3)
    run_filter("copy -o v.y4m", header + frame * frames)
    assert [old.read_bytes() for old in Path().glob("replaced-*")] == [header + frame * 3] * (3 - frames)


def test_options_for_raw_frames_leave_a_header_alone(run_filter):
    Path("black.y4m").write_bytes(b"YUV4MPEG2 W1 H1 Cmono XCOLORRANGE=LIMITED\nFRAME\n\x10")
    Path("show.wgsl").write_text("fn pixel(xy: vec2u) -> vec4f { return textureLoad(second, xy, 0); }")
    assert run_filter("show.wgsl --size 1x1 --format gray --range full --second black.y4m", b"x").stdout == b"\0"
    assert b"ignored" in run_filter("copy --size 4x4 -i black.y4m").stderr


def test_no_input_is_no_error(run_filter):
    assert run_filter("copy").stdout == b""
    assert run_filter("copy", b"YUV4MPEG2 W2 H2\n").stdout == b"YUV4MPEG2 W2 H2\n"


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (b"YUV4MPEG2 W2\n", "lacks"),
        (b"YUV4MPEG2 W2 H-1\n", "no size"),
        (b"YUV4MPEG2 W2 H2 C420p16\n", "16 bits"),
        (b"YUV4MPEG2 W2 H2 Cother\n", "colour tag 'other'"),
        (b"YUV4MPEG2 W2000000000 H2000000000\n", "limit"),
        (b"YUV4MPEG2 W100000 H1\n", "limit"),
        (b"YUV4MPEG2 " + b"X" * 9000, "longer than"),
        (b"\0\0\0\x20ftypisom", "ffmpeg"),
        (b"\x89PNG\r\n\x1a\n", "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_streams(run_filter, start, words):
    result = run_filter("copy", start, status=1)
    assert (result.stdout, words in result.stderr.decode()) == (b"", True), result.stderr


@pytest.mark.parametrize("side", [1, 200])
def test_a_closed_output_ends_it_quietly(quieted, wgx, side):
    with wgx.start("filter", "copy", "--size", f"{side}x{side}", **PIPES) as process:
        process.stdout.close()
        process.stdin.write(bytes(4 * side * side))
        assert (quieted(process.stderr.read()), process.wait()) == (b"", 0)


@pytest.mark.parametrize(("body", "words"), [("nope", b"k.wgsl:2:39"), ("vec4f(k)", b"'k' has no value")])
def test_a_bad_shader_fails_before_any_input_comes(wgx, body, words):
    Path("k.wgsl").write_text(f"var<uniform> k: f32;\nfn pixel(xy: vec2u) -> vec4f {{ return {body}; }}")
    with wgx.start("filter", "k.wgsl", **PIPES) as process:
        assert words in process.stderr.read()
        assert (process.stdout.read(), process.wait()) == (b"", 1)


@pytest.mark.posix
def test_a_terminal_gets_the_speed_and_ctrl_c_keeps_a_live_recording(wgx):
    ours, theirs = pty.openpty()
    with wgx.start("filter", "copy", "--size", "1x1", "-o", "out.raw", **{**PIPES, "stderr": theirs}) as process:
        os.close(theirs)
        os.set_blocking(ours, False)
        shown = b""
        while b" fps" not in shown:
            process.stdin.write(b"abcd")
            time.sleep(0.05)
            shown += os.fdopen(ours, "rb", 0, closefd=False).read(1000) or b""
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    os.close(ours)
    assert set(Path("out.raw").read_bytes().split(b"abcd")) == {b""}


@pytest.mark.posix
def test_ctrl_c_ends_it_while_the_output_is_blocked(wgx):
    with wgx.start("filter", "copy", "-i", "/dev/zero", **PIPES) as process:
        process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT


@pytest.mark.posix
def test_a_named_pipe_waits_for_its_reader_or_for_a_signal(wgx):
    os.mkfifo("pipe")
    data = random.randbytes(4 * 512 * 512)
    Path("in.raw").write_bytes(data)
    command = "filter", "copy", "--size", "512x512", "-i", "in.raw", "-o", "pipe"
    with wgx.start(*command, **PIPES) as unread:
        time.sleep(2)
        unread.terminate()
        try:
            assert unread.wait(60) == -signal.SIGTERM
        finally:
            unread.kill()
    with wgx.start(*command, **PIPES) as process:
        assert Path("pipe").read_bytes() == data
        assert process.wait(60) == 0


def test_it_does_not_append_to_its_own_input(wgx):
    Path("in.raw").write_bytes(b"abcd")
    with (
        open("in.raw", "ab") as output,
        wgx.start("filter", "copy", "--size", "1x1", "-i", "in.raw", **{**PIPES, "stdout": output}) as process,
    ):
        try:
            assert process.wait(60) == 1
        finally:
            process.kill()
        assert b"the same file" in process.stderr.read()
    assert Path("in.raw").read_bytes() == b"abcd"


def test_a_y4m_that_ends_after_a_frames_marker(run_filter):
    assert b"6 bytes were left" in run_filter("copy", b"YUV4MPEG2 W2 H2 F1:1\nFRAME\n", status=1).stderr


def test_a_chain_stays_on_the_device_with_constant_memory(run_filter):
    result = run_filter("blur edges trails --size 16x16 --stats", bytes(1024 * 200))
    stats = json.loads(result.stderr)
    assert (stats["bytes_uploaded"], stats["bytes_downloaded"]) == (1024 * 200, 1024 * 200)
    assert stats["peak_bytes"] <= 6 * 1024


def test_the_command_line(wgx, run_filter):
    listed = [line.split()[0] for line in wgx.ok("filter", "--list").stdout.splitlines() if line[0] != " "]
    assert listed == "copy grayscale blur sharpen edges difference trails chromakey scale".split()
    for wrong in "", "copy --size 12", "copy --size 0x4", "copy --format argb", "copy --fps 0", "copy --set k":
        run_filter(wrong, status=2)
    assert b"none.wgsl" in run_filter("none.wgsl", status=1).stderr
    assert b"ffmpeg" in run_filter("copy --size 1x1 -o out.mp4", bytes(4), status=1).stderr
    assert os.listdir() == []
