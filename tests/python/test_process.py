"""The interpreter's life: threads, Ctrl-C, exit and fork; and the examples."""

import numpy
import pytest
from PIL import Image

# It queues far more work than a test could wait for.
BUSY = """
import os, signal, threading, time, wgx
slow = wgx.Kernel('''@group(0) @binding(0) var<storage, read_write> x: array<f32>;
    @compute @workgroup_size(1) fn main() { for (var k = 0; k < 60000; k++) { x[0] = sin(x[0]); } }''')
x = wgx.ones(1, "float32")
"""


@pytest.mark.posix
@pytest.mark.parametrize("first", ["", "wgx.compute(wgx.uniform(1 << 23))"], ids=["with the read", "submitted before"])
def test_a_wait_releases_the_gil_and_heeds_ctrl_c(python, first):
    script = f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
slow(x, workgroups=60_000)
{first}
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    float(x)
except KeyboardInterrupt:
    print("interrupted", flush=True)
os._exit(0)
"""
    assert python("-c", BUSY + script) == "interrupted\n"


@pytest.mark.posix
def test_leaving_while_the_driver_compiles(python):
    script = """
import ctypes, os
os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
libc = ctypes.CDLL(None)
# The first handler runs last, and gives the driver's thread time to meet what the others destroyed.
libc.__cxa_atexit(libc.usleep, ctypes.c_void_p(500_000), None)
import wgx
wgx.compute(wgx.tanh(wgx.uniform(1 << 23)))
print("queued", flush=True)
libc.exit(0)
"""
    assert python("-c", script, device="gpu") == "queued\n"


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_leaving_with_live_tensors_and_threads(python, device):
    script = """
import threading, time, wgx
kept = [wgx.cumsum(wgx.ones(1000)), wgx.ones(3) + 1]
kept.append(kept)
wgx.define("mine", lambda x: x + kept[1])
def spin():
    while True: wgx.run("mine", x=kept[1])
threading.Thread(target=spin, daemon=True).start()
time.sleep(0.2)
print(kept[0][-1])
"""
    assert python("-c", script, device=device) == "1000.0\n"


@pytest.mark.posix
def test_a_forked_child_gets_an_error_and_keeps_the_cpu(python):
    script = """
import os, sys, warnings, wgx
warnings.simplefilter("ignore")
x = wgx.cumsum(wgx.ones(3))
y = wgx.contiguous(wgx.ones(1 << 22, device="cpu") * 2)
if os.fork() == 0:
    for touch in x.tolist, lambda: wgx.ones(1).item(), lambda: wgx.Kernel("@compute @workgroup_size(1) fn f() {}"):
        try:
            touch()
        except wgx.DeviceLostError as error:
            print("forked" in str(error))
    print(y.sum().item())
    del x
    sys.exit()
print(os.wait()[1], x.tolist())
"""
    assert python("-c", script).split("\n") == ["True"] * 3 + ["8388608.0", "0 [1.0, 2.0, 3.0]", ""]


@pytest.mark.posix
def test_a_child_that_is_forked_beside_busy_threads_works(python):
    script = """
import os, signal, threading, warnings, wgx
warnings.simplefilter("ignore")
wgx.set_default_device("cpu")
step = wgx.compile(lambda x: x + 1)
def work():
    return wgx.run("abs", data=step(wgx.zeros(3))).sum().item()
def keep_busy():
    while not done:
        work()
done, statuses = False, set()
work()
for _ in range(2):
    threading.Thread(target=keep_busy).start()
for _ in range(200):
    if os.fork() == 0:
        signal.alarm(20)
        os._exit(int(work()))
    statuses.add(os.waitstatus_to_exitcode(os.wait()[1]))
done = True
print(statuses)
"""
    assert python("-c", script) == "{3}\n"


@pytest.mark.posix
def test_a_forked_child_exits_before_the_drivers_handlers(python):
    # The first handler stands for a driver's, which would wait for threads that the child does not have.
    script = """
import ctypes, os, sys, warnings, wgx
warnings.simplefilter("ignore")
libc = ctypes.CDLL(None)
libc.strdup.restype = ctypes.c_void_p
def say_at_exit(word):
    libc.__cxa_atexit(libc.puts, ctypes.c_void_p(libc.strdup(word)), None)
say_at_exit(b"early")
wgx.cumsum(wgx.ones(3)).tolist()
say_at_exit(b"late")
if os.fork() == 0:
    sys.exit(3)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert python("-c", script).split() == ["late", "3", "late", "early"]


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_kmeans_gives_numpys_result(python, root, tmp_path, device):
    y, x = numpy.mgrid[:90, :120]
    noise = numpy.random.default_rng(0).integers(0, 30, (90, 120, 3))
    Image.fromarray((numpy.dstack([x, 2 * y, abs(x - y)]) + noise).astype("uint8")).save(tmp_path / "in.jpg")
    source = (root / "examples/kmeans.py").read_text()
    ours = python(root / "examples/kmeans.py", "in.jpg", "ours.png", device=device)
    assert ours == python(
        "-c", source.replace("\nimport wgx as np", "\nimport numpy as np"), "in.jpg", "numpy.png", device="none"
    )
    assert (tmp_path / "ours.png").read_bytes() == (tmp_path / "numpy.png").read_bytes()


def test_dask(python, root):
    lines = python(root / "examples/with_dask.py").splitlines()
    assert lines[0] == "32 MiB on 2 workers agree with NumPy."
    assert sum("(webgpu)" in line for line in lines) == 2


def test_generated_files_are_current(python, root):
    assert python(root / "python/tools/generate.py", "--check") == ""
