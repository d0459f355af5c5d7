"""Run by ./dev port web, on the pages that it builds. The browser reaches nothing but a server on this machine."""

import functools
import http.server
import io
import os
import shutil
import threading
from pathlib import Path

import pytest
from PIL import Image, ImageStat
from playwright.sync_api import expect, sync_playwright

PAGES = Path(os.environ["WGX_TEST_PAGES"])
ALONE = (
    """--no-first-run --disable-background-networking --disable-component-update --disable-sync --no-pings
--no-proxy-server""".split()
    + ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
)
WEBGPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"]


@pytest.fixture
def visit():
    """Gives the page, and the lines of its console."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=PAGES)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever).start()

        def open_page(address, has_webgpu=True):
            options = ALONE + (WEBGPU if has_webgpu else [])
            page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options).new_page()
            if not has_webgpu:
                page.add_init_script("delete Navigator.prototype.gpu")
            lines = []
            for event, describe in (
                ("console", lambda message: message.text),
                ("pageerror", lambda error: error.stack),
            ):
                page.on(
                    event,
                    lambda found, describe=describe: (lines.append(describe(found)), print(lines[-1], flush=True)),
                )
            page.goto(f"http://127.0.0.1:{server.server_port}/{address}")
            return page, lines

        yield open_page
        server.shutdown()


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_the_public_tests(visit, device):
    skipped = ["*Thread*", *(["Gpu*"] if device == "cpu" else [])]
    wanted = os.environ.get("GTEST_FILTER", "-" + ":".join(skipped))
    page, lines = visit(f"tests.html?WGX_DEVICE={device}&gtest_filter={wanted}", device == "gpu")
    page.wait_for_function("window.exitStatus !== undefined", timeout=0, polling=200)
    assert [line for line in lines if "FAILED" in line or " warning: " in line] == []
    assert page.evaluate("exitStatus") == 0
    assert any(line.startswith("[       OK ]") for line in lines)


def wait_for_frames(page, count):
    page.wait_for_function(f"page.frames >= {page.evaluate('page.frames') + count}", timeout=300_000)


def picture(page):
    return ImageStat.Stat(Image.open(io.BytesIO(page.locator("canvas").screenshot())).convert("L"))


@pytest.mark.parametrize(("query", "device"), [("?device=gpu", "WebGPU"), ("", "the CPU")])
def test_the_simulation(visit, query, device):
    page, lines = visit(f"simulation.html{query}", device == "WebGPU")
    wait_for_frames(page, 200)
    expect(page.locator("#report")).to_contain_text(f"On {device}")
    expect(page.locator("#error")).to_be_empty()
    assert picture(page).stddev[0] > 15
    page.screenshot(path=PAGES / "simulation.png")

    # A mistake shows as text, and the last good formula runs on.
    page.fill("#formula", "u, tnah(v) # <img src=x>")
    expect(page.locator("#error")).to_contain_text("unknown function 'tnah'")
    expect(page.locator("#error")).to_contain_text("<img src=x>")
    wait_for_frames(page, 3)

    page.fill("#formula", "u, v * nan")
    expect(page.locator("#error")).to_be_empty()
    wait_for_frames(page, 3)
    page.fill("#formula", "u, v + 1")
    wait_for_frames(page, 3)
    assert picture(page).mean[0] > 220
    assert lines == []
