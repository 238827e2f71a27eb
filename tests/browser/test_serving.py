"""The page as a group meets it: through nginx, behind a token, on a server that has bad days."""

import re
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from tests.serving.processes import free_port, listening, serving, wait_until
from tests.support import ROOT, program
from varstar_dash.cli.browser import open_browser

TOKEN = "correct-horse"
CALLBACKS = re.compile("_dash-update-component")
_NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path unused; uwsgi_temp_path unused; scgi_temp_path unused;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}"""


@pytest.fixture(scope="module")
def proxied(demo, tmp_path_factory):
    """The address of real nginx, set up as the manual says."""
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    manual = (ROOT / "docs" / "deployment.md").read_text()
    with serving("--url-prefix", "/varstar/", VARSTAR_TOKEN=TOKEN) as served:
        location = re.search(r"```nginx(.*?)```", manual, re.DOTALL)[1]
        location = location.replace("127.0.0.1:8050", urlsplit(served.url).netloc)
        (folder / "nginx.conf").write_text(_NGINX.format(port=port, location=location))
        with listening([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port):
            yield f"http://127.0.0.1:{port}/varstar/", served


def test_a_shared_link_works_through_nginx_under_a_prefix(visit, proxied, demo):
    url, served = proxied
    tab = visit(f"data?token={TOKEN}", url=url)
    assert tab.page.url == f"{url}data"
    tab.context.clear_cookies()

    star = demo.select(classes=["FU"]).stars["id"].iloc[0]
    assert tab.page.goto(f"{url}?collection=demo&classes=FU&star={star}").status == 401
    tab.faults.clear()
    tab.page.get_by_label("Token").fill(TOKEN)
    tab.page.keyboard.press("Enter")
    tab.page.wait_for_selector("#page > *")
    tab.settle()
    expect(tab.page.get_by_text(star).first).to_be_visible()
    assert f"{len(demo.select(classes=['FU'])):,} stars" in tab.page.inner_text("#explore-summary")

    for worker in served.workers():
        worker.kill()
    tab.press("FO")
    both = len(demo.select(classes=["FU", "FO"]))
    assert f"{both:,} stars" in tab.page.inner_text("#explore-summary")
    assert tab.plot("explore-plot1", "plot._fullData.length") == 2
    assert star in tab.page.url
    assert all(urlsplit(request.url).path.startswith("/varstar/") for request in tab.requests)


def test_the_browser_is_signed_in_with_the_token_in_no_command_line(
    browser, demo, tmp_path, monkeypatch
):
    stand_in, told = tmp_path / "browser", tmp_path / "told"
    stand_in.write_text(f'#!/bin/sh\necho "$PPID $*" > {told}.part; mv {told}.part {told}\n')
    stand_in.chmod(0o700)
    with serving("--workers", 1, VARSTAR_NO_TOKEN=0) as served, browser.new_page() as page:
        address, token = served.url.split("?token=")
        monkeypatch.setenv("BROWSER", str(stand_in))
        monkeypatch.setenv("HOME", str(tmp_path))
        open_browser(served.url)
        wait_until(told.exists)
        opener, link = told.read_text().split()
        family = psutil.Process().children(recursive=True)
        lines = [
            " ".join(process.cmdline()) for process in family if process.name()[:6] == "python"
        ]
        assert token not in " ".join([link, *lines])
        (file,) = tmp_path.glob("*.html")
        assert file.stat().st_mode & 0o777 == 0o600
        page.goto(link, wait_until="commit")
        expect(page.locator("#explore-summary")).to_contain_text("stars", timeout=90_000)
        assert page.url.startswith(address)
        assert token not in page.url
        psutil.Process(int(opener)).terminate()
        wait_until(lambda: not file.exists())


def test_a_lost_request_is_repeated_and_a_refused_one_is_explained(visit, demo):
    tab = visit("?collection=demo&classes=FU")
    alert = tab.page.locator("#connection-alert")

    tab.page.route(CALLBACKS, lambda route: route.abort(), times=2)
    tab.press("FO")
    both = len(demo.select(classes=["FU", "FO"]))
    expect(tab.page.locator("#explore-summary")).to_contain_text(f"{both:,} stars", timeout=60_000)
    expect(alert).to_have_count(0)

    for status, words in {413: "Send less at a time", 401: "new token"}.items():
        tab.page.route(CALLBACKS, lambda route, _, status=status: route.fulfill(status=status))
        tab.press("FO")
        expect(alert).to_contain_text(words)

    tab.page.route(CALLBACKS, lambda route: route.abort())
    tab.press("FO")
    expect(alert).to_contain_text("not answering", timeout=60_000)
    tab.faults.clear()
