"""Importing the real archive from `phot.tar.gz`, beside a plain NumPy loop on every core.

The baseline makes the linear curves and the Fourier terms. The import also fits the smooth curves,
reads the positions, stores the moments, takes checksums and waits for the disk.
"""

import io
import multiprocessing
import os
import tarfile
import tempfile
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, collection, median_times
from tests.support import REAL_DATA, run_command
from varstar_dash.formats.ogle.tables import TABLES
from varstar_dash.sources.ogle.importing import import_ogle
from varstar_dash.store import opening, registry

ARCHIVE = REAL_DATA / "ogle"


def plain_chunk(files: list[tuple[str, str, bytes, float, float]], out: Path) -> None:
    grid, harmonics = np.arange(1000) / 1000, np.arange(1, 9)
    arrays, curves, terms = [], [], []
    for _, band, text, period, epoch in files:
        points = np.loadtxt(io.BytesIO(text), ndmin=2)
        arrays.append(points)
        if band == "I":
            phase = (points[:, 0] - epoch) / period % 1
            curve = np.interp(grid, phase, points[:, 1], period=1)
            curves.append((curve - curve.min()) / np.ptp(curve))
            angles = 2 * np.pi * np.outer(phase, harmonics)
            design = np.column_stack([np.ones(len(phase)), np.cos(angles), np.sin(angles)])
            terms.append(np.linalg.lstsq(design, points[:, 1])[0])
    columns = dict(zip(("time", "mag", "err"), np.concatenate(arrays).T, strict=True))
    columns["file"] = np.repeat(np.arange(len(files)), [len(points) for points in arrays])
    pq.write_table(pa.table(columns), out.with_suffix(".parquet"))
    np.savez(out, curves=np.array(curves, np.float32), terms=terms, ids=[f[:2] for f in files])


def plain_import(pool: Executor, out: Path) -> None:
    futures = []
    for path in ARCHIVE.rglob("phot.tar.gz"):
        stars = {}
        for table in (t for t in map(path.with_name, TABLES) if t.exists()):
            for words in map(str.split, table.read_text().splitlines()):
                epoch = words[5] if len(words) == 11 and words[5] != "-" else 0
                stars[words[0]] = float(words[3]), float(epoch)
        files = []
        with tarfile.open(path) as archive:
            for member in archive:
                *_, band, name = f"/{member.name}".split("/")
                if (star := name.removesuffix(".dat")) in stars:
                    files.append((star, band, archive.extractfile(member).read(), *stars[star]))
                if len(files) == 256:
                    futures.append(pool.submit(plain_chunk, files, out / str(len(futures))))
                    files = []
        if files:
            futures.append(pool.submit(plain_chunk, files, out / str(len(futures))))
    for future in futures:
        future.result()


def one_blas_thread() -> None:
    threadpool_limits(1)


def rows() -> Iterator[Row]:
    ogle = collection("ogle")
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, VARSTAR_HOME=folder),
        ProcessPoolExecutor(mp_context=spawn, initializer=one_blas_thread) as pool,
    ):
        ours, baseline = median_times(
            lambda: import_ogle(ARCHIVE, name="timed", replace=True),
            lambda: plain_import(pool, Path(folder)),
        )
        yield Row(f"Import {len(ogle):,} stars from `phot.tar.gz`", ours, baseline, 1)
        command = ("import", "ogle", ARCHIVE, "--name", "timed", "--replace")
        (whole,) = median_times(lambda: run_command(*command, home=folder), repeats=3)
        yield Row("`import ogle`, the whole command", whole)
        yield Row("Verify them", *median_times(lambda: registry.verify("timed")))
    paper = collection("paper")
    (opened,) = median_times(lambda: type(paper)(paper.folder, paper.manifest))
    yield Row(f"Open {len(paper):,} stars", opened)
    last = paper.column("id").iloc[-1]
    (star,) = median_times(lambda: paper.photometry(opening.open_curves("paper").find(last)))
    yield Row("Find one of them and read its photometry", star)
