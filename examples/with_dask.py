"""A histogram and column sums of an array that is larger than a device may hold, over several processes.

Each worker has a device of its own, and sees one chunk at a time. On a cluster, give Client its scheduler's address.
"""

import os
from typing import Any

import dask.array
import numpy
from dask.delayed import delayed
from distributed import Client, LocalCluster

import wgx

DEVICE_BYTES = 8 << 20
BINS, RANGE = 64, (-4, 4)


def open_device() -> None:
    wgx.set_default_device(wgx.Device(max_memory_bytes=DEVICE_BYTES))


def summarise(chunk: Any) -> tuple[Any, Any, int]:
    x = wgx.asarray(chunk)
    return (
        numpy.asarray(wgx.histogram(x, BINS, RANGE)[0], "int64"),
        numpy.asarray(x.sum(axis=0), "float64"),
        os.getpid(),
    )


def main() -> None:
    shape = (2 * DEVICE_BYTES // 16, 8)
    data = dask.array.random.default_rng(0).standard_normal(shape, chunks=(shape[0] // 16, -1), dtype="float32")
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        client.run(open_device)
        parts = client.gather(client.compute([delayed(summarise)(chunk) for chunk in data.to_delayed().ravel()]))
        devices = client.run(wgx.stats)
    counts, sums, workers = zip(*parts, strict=True)
    whole = data.compute()
    numpy.testing.assert_array_equal(sum(counts), numpy.histogram(whole, BINS, RANGE)[0])
    numpy.testing.assert_allclose(sum(sums), whole.sum(axis=0, dtype="float64"), atol=0.01)
    print(f"{data.nbytes >> 20} MiB on {len(set(workers))} workers agree with NumPy.")
    for stats in devices.values():
        print("{device} ({backend}): {dispatches} kernels, and at most {peak_bytes} bytes".format(**stats))


if __name__ == "__main__":
    main()
