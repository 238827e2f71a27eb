"""Driving the Identify page, and simulated files to drop on it."""

import numpy as np
import pandas as pd

from tests.reference.periods import observe, sawtooth


def send(tab, *files):
    """Choose files, each a path or a (name, bytes) pair."""
    pairs = [file if isinstance(file, tuple) else (file.name, file.read_bytes()) for file in files]
    payloads = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in pairs]
    tab.page.set_input_files("input[type=file]", payloads)
    return pairs[0][0]


def drop(tab, *files):
    """Choose files and wait for the answer."""
    first = send(tab, *files)
    tab.page.locator("#identify-read h2").get_by_text(first, exact=True).wait_for()
    return tab.settle()


def period(tab):
    return float(tab.page.inner_text("#identify-found").split()[0])


def star_class(tab):
    return tab.page.inner_text(".headline:visible h2")


def lines(tab):
    return tab.page.locator(".batch tbody tr").all_text_contents()


def type_in(tab, box, text):
    tab.page.fill(f"#identify-{box}", str(text))
    tab.page.wait_for_timeout(500)  # the pause after which typing counts
    return tab.settle()


def curve_file(name, days, form=sawtooth, bands="I", points=None):
    """Return a simulated star whose times are in a column called mjd."""
    parts = []
    for seed, band in enumerate(bands):
        star = observe(np.random.default_rng(seed), form, days, noise=0.01)[:points]
        time = star.time + days * round(58000 / days)
        parts.append(pd.DataFrame({"mjd": time, "mag": star.mag, "err": star.err, "band": band}))
    return name, pd.concat(parts).assign(simulated=True).to_csv(index=False).encode()


def spectrum_file(name, wavelength, flux):
    return name, pd.DataFrame({"wavelength": wavelength, "flux": flux}).to_csv(index=False).encode()


def cv_file(name):
    """Return a simulated spectrum with broad Balmer and helium lines in emission."""
    wavelength = np.geomspace(3800, 9200, 3800)
    centres = np.array([4103, 4342, 4863, 5877, 6565, 6680])[:, None]
    strengths = np.array([1.2, 1.5, 2, 0.6, 4, 0.3])
    flux = 1 + strengths @ np.exp(-0.5 * ((wavelength - centres) / 12) ** 2)
    noise = np.random.default_rng(0).normal(0, 0.03, len(flux))
    return spectrum_file(name, wavelength, flux * 5500 / wavelength + noise)
