"""Small made-up folders in the layout of the OGLE archive."""

import io
import tarfile

import numpy as np


def photometry_text(period, seed, *, offset=0, points=80):
    rng = np.random.default_rng(seed)
    time = np.sort(rng.uniform(5000, 7000, points))
    angle = 2 * np.pi * (time - 6000) / period
    mag = 15 - 0.3 * np.cos(angle) + 0.08 * np.sin(2 * angle) + rng.normal(0, 0.01, points)
    return "".join(f"{t + offset:.5f} {m:.3f} 0.010\n" for t, m in zip(time, mag, strict=True))


def cepheids(count, *, field="LMC", seed=0, offset=0, digits=4):
    """Return a folder's files by name."""
    files = {"cepF.dat": "", "ident.dat": ""}
    for n in range(1, count + 1):
        star, period = f"OGLE-{field}-CEP-{n:0{digits}}", 2 + n / 7.3
        files["cepF.dat"] += (
            f"{star}  15.100 - {period:.7f} 0.0000109  {6000 + offset}.0  0.6  0.2 4.6  0.000 -\n"
        )
        files["ident.dat"] += f"{star}  F  04:30:00.00 -00:30:00.0  LMC546.19.3065\n"
        for band, points in (("I", 80), ("V", 12)):
            text = photometry_text(period, [seed, n, points], offset=offset, points=points)
            files[f"phot/{band}/{star}.dat"] = text
    return files


def write_folder(folder, files, *, packed=True):
    """Write the files, with the photometry in an archive if `packed`."""
    folder.mkdir(parents=True, exist_ok=True)
    inside = {name: text for name, text in files.items() if packed and "/" in name}
    for name in files.keys() - inside.keys():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(files[name].encode())
    if inside:
        stem = next(iter(inside)).partition("/")[0]
        write_tar(folder / f"{stem}.tar.gz", {name: t.encode() for name, t in inside.items()})
    return folder


def write_tar(path, files, *, dialect=tarfile.GNU_FORMAT):
    with tarfile.open(path, "w:gz", format=dialect, compresslevel=1) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
