import subprocess
import sys
import time

import psutil
import pytest

from tests.serving import work
from tests.serving.processes import has_ended, wait_until
from tests.support import ROOT
from varstar_dash.web.cache.shelves import keep
from varstar_dash.web.jobs import polling as jobs
from varstar_dash.web.jobs.polling import cancel, leave, poll, resume


class Browser:
    def __init__(self, server, name="a"):
        self.context = lambda: server.test_request_context(
            headers={"Cookie": f"varstar-visitor={name * 32}"}
        )

    def poll(self, *args, **kwargs):
        with self.context():
            return poll(*args, **kwargs)

    def cancel(self, key):
        with self.context():
            cancel(key)

    def until_working(self, *args, **kwargs):
        wait_until(lambda: self.poll(*args, **kwargs).task == "Fitting")
        return self.poll(*args, **kwargs)

    def until_ended(self, *args, **kwargs):
        return wait_until(lambda: (job := self.poll(*args, **kwargs)).state != "running" and job)


@pytest.fixture
def gate(tmp_path):
    return tmp_path / "gate"


def locks(tmp_path):
    return list(tmp_path.glob("cache/*/locks/*"))


def test_a_job_runs_once_and_any_worker_reports_it(make_server, log, gate):
    first, second = Browser(make_server()), Browser(make_server())
    assert first.poll(work.gated, log, gate).state == "running"
    assert second.until_working(work.gated, log, gate).fraction == 0.25
    gate.touch()
    assert second.until_ended(work.gated, log, gate).result == "gate"
    assert first.poll(work.gated, log, gate).state == "done"
    assert len(work.runs(log)) == 1


def test_cancel_through_another_worker_ends_a_job_and_it_can_run_again(
    make_server, log, gate, tmp_path
):
    first, second = Browser(make_server()), Browser(make_server())
    key = first.until_working(work.gated, log, gate).key
    second.cancel(key)
    wait_until(lambda: not locks(tmp_path))
    assert first.poll(work.gated, log, gate).state == "cancelled"

    with second.context():
        resume(key)
    gate.touch()
    assert first.until_ended(work.gated, log, gate).result == "gate"
    assert len(work.runs(log)) == 2


def test_leaving_ends_even_a_job_that_never_reports(make_server, log, gate):
    browser = Browser(make_server())
    with browser.context():
        leave(browser.until_working(work.gated, log, gate, reports=False).key)
    wait_until(lambda: not psutil.pid_exists(work.runs(log)[0]))


def test_one_browser_cannot_cancel_what_another_waits_for(make_server, log, gate):
    server = make_server()
    leaver, stayer = Browser(server, "a"), Browser(server, "b")
    leaver.poll(work.gated, log, gate)
    leaver.cancel(stayer.until_working(work.gated, log, gate).key)
    time.sleep(0.4)
    assert stayer.poll(work.gated, log, gate).state == "running"
    gate.touch()
    assert stayer.until_ended(work.gated, log, gate).result == "gate"
    assert len(work.runs(log)) == 1


def test_a_job_outlives_a_killed_worker_and_its_process_does_not(make_server, log, gate, tmp_path):
    script = "import sys; from tests.serving.work import be_a_worker; be_a_worker(*sys.argv[1:])"
    command = [sys.executable, "-c", script, tmp_path / "cache", log, gate]
    with subprocess.Popen(command, cwd=ROOT) as doomed:
        try:
            orphan = psutil.Process(wait_until(lambda: work.runs(log))[0])
            survivor = Browser(make_server())
            assert survivor.poll(work.gated, log, gate).state == "running"
        finally:
            doomed.kill()
    wait_until(lambda: has_ended(orphan))
    gate.touch()
    assert survivor.until_ended(work.gated, log, gate).result == "gate"
    assert len(work.runs(log)) == 2


def test_abandoned_jobs_make_way(make_server, log, gate, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "_PATIENCE_WHEN_BUSY", 0.5)
    browser = Browser(make_server())
    for name in "xy":
        browser.poll(work.gated, log, tmp_path / name)
    gate.touch()
    assert browser.until_ended(work.gated, log, gate).result == "gate"


def test_a_failure_is_a_sentence_and_the_next_job_runs(make_server):
    browser = Browser(make_server())
    messages = {"refuse": "Too few stars.", "bug": "log has the details.", "exit": "of memory."}
    for how, message in messages.items():
        job = browser.until_ended(work.failing, how)
        assert job.state == "failed"
        assert job.message.endswith(message)


def test_a_job_can_use_uploads_and_the_cache(make_server, log):
    browser = Browser(make_server())
    with browser.context():
        key = keep(b"time,mag")
    assert browser.until_ended(work.from_upload, log, key).result == b"time,mag"


def test_cancel_ignores_a_key_that_names_no_job(make_server, tmp_path):
    browser = Browser(make_server())
    for key in ["../results", "", None, "0" * 64]:
        browser.cancel(key)
    assert not list(tmp_path.rglob("cancelled-*"))
