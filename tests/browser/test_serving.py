"""The page as a group meets it: through nginx, behind a token, on a server that has bad days."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.serving.processes import free_port, listening, serving
from tests.support import ROOT, program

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
