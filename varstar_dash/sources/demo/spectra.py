"""Simulated, labelled spectra, so that the Spectra page works before any data are imported.

They are sketches with the features that matter to DCPCA, and no model atmospheres: black bodies,
Gaussian lines and saw-tooth molecular bands. Each class has members that resemble another.
"""

import numpy as np
import pandas as pd
from numpy.random import Generator

from varstar_dash.progress import Progress, silent
from varstar_dash.science.spectra.grid import LIGHT_SPEED, PAPER_RANGE, grid
from varstar_dash.store.manifest import Origin
from varstar_dash.store.spectra import CV, publish_spectra, stored_span

_WAVELENGTH = grid(stored_span(PAPER_RANGE))
Lines = dict[float, float]  # vacuum Å: relative height

_BALMER = {6564.6: 1.0, 4862.7: 0.8, 4341.7: 0.7, 4102.9: 0.62, 3971.2: 0.5, 3890.2: 0.4}
_HELIUM_I = {5877.2: 1.0, 4472.7: 0.8, 6680.0: 0.5, 4027.3: 0.5, 4923.3: 0.3, 5017.1: 0.3}
_HELIUM_II = {4687.0: 1.0, 4646.3: 0.25, 5413.0: 0.15}
_METALS = {3934.8: 1.0, 3969.6: 0.9, 4305.0: 0.5, 5176.0: 0.5, 5894.0: 0.5, 8544.4: 0.4}
_NEBULAR = {6564.6: 1.0, 4862.7: 0.3, 5008.2: 0.5, 4960.3: 0.17, 6585.3: 0.3, 6718.3: 0.18}
_QUASAR = {1215.7: 3.0, 1549.1: 1.3, 1908.7: 0.6, 2798.8: 0.5, 4862.7: 0.7, 6564.6: 2.0}
_BAND_HEADS = {4955.0: 0.3, 5450.0: 0.3, 5850.0: 0.4, 6160.0: 0.5, 7055.0: 0.5, 7600.0: 0.4}


def build_demo_spectra(name: str, *, replace: bool = False, progress: Progress = silent) -> None:
    """Publish 160 CVs and 440 stars, galaxies and quasars, the same ones each time."""
    rng = np.random.default_rng(2013)
    makers = [(CV, _cv)] * 160 + [("STAR", _star)] * 270
    makers += [("GALAXY", _galaxy)] * 85 + [("QSO", _quasar)] * 85
    rows, fluxes = [], []
    for number, (label, make) in enumerate(makers, 1):
        subclass, flux = make(rng)
        # Noise grows toward both ends of the spectrograph.
        noise = np.median(flux) / rng.lognormal(2.5, 0.6) * (1 + ((_WAVELENGTH - 6300) / 2800) ** 2)
        fluxes.append(flux + rng.normal(0, noise))
        identifier = f"SIM-SPEC-{number:04d}"
        rows.append({"id": identifier, "class": label, "subclass": subclass, "object": identifier})
        if number % 50 == 0:
            progress("Simulating spectra", number, len(makers))
    origin = Origin({"Source": "simulated spectra"}, citations=(), simulated=True)
    publish_spectra(
        name,
        pd.DataFrame(rows),
        fluxes,
        span=PAPER_RANGE,
        origin=origin,
        replace=replace,
        left_out={},
    )


def _black_body(temperature: float, redshift: float = 0.0) -> np.ndarray:
    rest = _WAVELENGTH / (1 + redshift)
    flux = rest**-5 / np.expm1(1.4388e8 / (rest * temperature))
    return flux / np.median(flux)


def _lines(lines: Lines, width: float, *, redshift: float = 0.0, split: float = 0.0) -> np.ndarray:
    """Sum Gaussians of σ = `width` km/s, each doubled at ± `split` km/s as by a disc."""
    centres = np.array(list(lines))[:, None] * (1 + redshift)
    speed = (_WAVELENGTH / centres - 1) * LIGHT_SPEED
    profiles = np.exp(-0.5 * np.minimum((np.abs(speed) - split) / width, 30) ** 2)
    return np.array(list(lines.values())) @ profiles


def _red_dwarf(rng: Generator) -> np.ndarray:
    depth = sum(
        strength * np.exp(-np.abs(_WAVELENGTH - head) / np.where(head < _WAVELENGTH, 200, 10))
        for head, strength in _BAND_HEADS.items()
    )
    return _black_body(rng.uniform(2700, 3700)) * np.exp(-rng.uniform(0.6, 1.8) * depth)


def _cv(rng: Generator) -> tuple[str, np.ndarray]:
    kinds = {"dwarf nova": 3.5, "magnetic": 3.5, "nova-like": 0.5, "outburst": 0.1}
    kind = str(rng.choice(list(kinds), p=[0.58, 0.17, 0.15, 0.1]))
    hot = kind in {"nova-like", "outburst"}
    disc = _black_body(rng.uniform(9500, 15_000) if hot else rng.uniform(7000, 12_000))
    disc *= np.exp(-rng.uniform(0, 0.4) * (kind != "magnetic") * _lines(_BALMER, 1800))
    shift, width = rng.normal(0, 90) / LIGHT_SPEED, rng.uniform(250, 520)
    split = 0.0 if kind == "magnetic" else rng.uniform(0, 550)
    decrement = rng.normal(-0.7, 0.5)
    emission = {centre: height * (centre / 5500) ** decrement for centre, height in _BALMER.items()}
    helium_ii = rng.uniform(0.3, 0.8) if kind in {"magnetic", "nova-like"} else rng.uniform(0, 0.1)
    for series, share in (_HELIUM_I, rng.uniform(0.1, 0.3)), (_HELIUM_II, helium_ii):
        emission |= {centre: share * height for centre, height in series.items()}
    lines = (
        kinds[kind] * rng.lognormal(0, 0.6) * _lines(emission, width, redshift=shift, split=split)
    )
    return kind, disc + lines + (not hot) * rng.exponential(0.08) * _red_dwarf(rng)


def _star(rng: Generator) -> tuple[str, np.ndarray]:
    kind = str(rng.choice(["A–K", "white dwarf", "M", "Be"], p=[0.68, 0.15, 0.13, 0.04]))
    shift = rng.normal(0, 80) / LIGHT_SPEED
    if kind == "M":
        return kind, _red_dwarf(rng) + rng.exponential(0.3) * _lines(_BALMER, 80, redshift=shift)
    hot = kind != "A–K"
    temperature = rng.uniform(9000, 25_000) if hot else rng.uniform(4200, 9500)
    hydrogen = 0.2 + 0.9 * np.exp(-0.5 * (np.log(temperature / 10_000) / 0.3) ** 2)
    width = rng.uniform(1200, 2200) if kind == "white dwarf" else 150 + 350 * hydrogen
    depth = hydrogen * _lines(dict.fromkeys(_BALMER, 0.8), width, redshift=shift)
    depth += (not hot) * (4500 / temperature) ** 3 * _lines(_METALS, 400, redshift=shift)
    emission = (kind == "Be") * rng.uniform(0.2, 1) * _lines({6564.6: 1.0}, 180, redshift=shift)
    return kind, _black_body(temperature) * np.exp(-depth) + emission


def _galaxy(rng: Generator) -> tuple[str, np.ndarray]:
    forming = rng.random() < 0.65
    redshift = rng.exponential(0.02 if forming else 0.1)
    stars = _black_body(rng.uniform(5500, 9500) if forming else rng.uniform(4000, 4800), redshift)
    stars *= np.exp(-0.5 * _lines(_METALS, 500, redshift=redshift))
    gas = forming * rng.lognormal(1.3, 0.8) * _lines(_NEBULAR, 90, redshift=redshift)
    return "star-forming" if forming else "passive", stars + gas


def _quasar(rng: Generator) -> tuple[str, np.ndarray]:
    lines = _lines(_QUASAR, rng.uniform(1200, 2600), redshift=rng.uniform(0.1, 3))
    return "broad-line", (_WAVELENGTH / 6000) ** rng.normal(-1.5, 0.5) * (1 + lines)
