import re
import subprocess
import sys
import zipfile

import requests

from tests.serving.processes import serving
from tests.serving.tab import Tab
from tests.support import ROOT


def test_the_wheel_alone_builds_the_demo_and_serves_it_styled(demo, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        wheel.extractall(site)
    bundled = site / "varstar_dash" / "_bundled"
    for folder in "assets", "data":
        shipped = {path.name for path in (bundled / folder).rglob("*")}
        assert shipped == {path.name for path in (ROOT / folder).rglob("*")}

    # The mark shows that what is served comes from the wheel and not from the checkout.
    with (bundled / "assets" / "style.css").open("a") as style:
        style.write("/* from the wheel */")
    with serving(
        "--workers", 1, cwd=tmp_path, PYTHONPATH=site, VARSTAR_HOME=tmp_path / "home"
    ) as served:
        link = re.search(r'href="/(assets/style\.css[^"]*)"', requests.get(served.url).text)[1]
        assert requests.get(served.url + link).text.endswith("/* from the wheel */")
        summary = Tab(served.url).open().text("explore-summary")
    assert served.process.returncode == 0
    assert summary.startswith(f"{len(demo):,} stars")
