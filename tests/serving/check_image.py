"""The built image, on an empty volume. `make image-check` builds it and runs this."""

import json
import os
import shlex
import subprocess

import psutil
import requests

from tests.browser.driving import Visitor, chromium
from tests.serving.processes import free_port, has_ended, wait_until


def buildah(*args):
    return [*shlex.split(os.environ["BUILDAH"]), *map(str, args)]


def output(*args):
    return subprocess.check_output(buildah(*args), text=True).strip()


def test_the_image_serves_the_demo_to_a_browser_with_the_token(request):
    image = json.loads(output("inspect", "--type", "image", "varstar-dash"))["Docker"]["config"]
    assert list(image["Volumes"]) == ["/data"]
    container = output("from", "--pull-never", "varstar-dash")
    request.addfinalizer(lambda: output("rm", container))
    user = int(image["User"].split(":")[0])
    options = ["--isolation=chroot", f"--env=VARSTAR_PORT={free_port()}"]
    inside = buildah("run", *options, container, "--")
    health = [*inside, *image["Healthcheck"]["Test"][1:]]
    assert subprocess.run(health, capture_output=True).returncode == 1

    command = [*inside, *image["Entrypoint"], *image["Cmd"]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as running:
        address, token = running.stdout.readline().split()[-1].split("?")
        family = psutil.Process(running.pid).children(recursive=True)
        master = next(process for process in family if process.name() == "varstar-dash")
        try:
            assert master.uids().effective == user != 0
            subprocess.run(health, check=True)
            assert requests.get(address).status_code == 401
            with chromium() as browser:
                tab = Visitor(browser, address).open(f"?{token}")
                assert "Simulated data" in tab.page.inner_text("#page")
                assert tab.plot("explore-plot1", "plot._fullData[0].x.length") > 0
                assert tab.faults == []
            family = master.children(recursive=True)
        finally:
            master.terminate()
        assert running.wait(10) == 0
    wait_until(lambda: all(map(has_ended, family)), 5)
    kept = subprocess.check_output([*inside, "find", "/data"], text=True)
    assert "/data/collections/demo" in kept
    assert ".nbc" in kept, "compiled kernels are not kept in the volume"
