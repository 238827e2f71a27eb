import pytest
from axe_playwright_python.sync_playwright import Axe

VIEWS = [
    "?collection=demo&classes=T2&star=SIM-LMC-T2-001",
    "?collection=demo&classes=T2&tab=diagnostics&star=SIM-LMC-T2-001&detail=similar",
    "?collection=demo&classes=T2&tab=relations&colour=pc1&seed=x",
    "cepheids?collection=ogle",
    "spectra?collection=sdss",
    "identify?collection=ogle",
    "data?collection=ogle",
]


@pytest.mark.usefixtures("ogle", "sdss")
def test_axe_finds_nothing_serious_on_any_page_in_either_theme(visit):
    tab, found = visit("data"), []
    for view in VIEWS:
        tab.follow(view)
        for _ in ("light", "dark"):
            violations = Axe().run(tab.page).response["violations"]
            found += [
                (view, violation["id"], node["html"][:200])
                for violation in violations
                if violation["impact"] in {"serious", "critical"}
                for node in violation["nodes"]
            ]
            tab.page.click("#theme")
            tab.settle()
    assert found == []
