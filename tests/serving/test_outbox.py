import errno

import pytest

from varstar_dash.errors import VarstarError
from varstar_dash.web.http import outbox


def offered(server, write=lambda file: file.write(b"id\n1\n" * 500), stem="demo-stars"):
    with server.test_request_context():
        return outbox.offer(stem, "csv", write)


def waiting(tmp_path):
    return list(tmp_path.glob("cache/*/downloads/*"))


def test_any_worker_sends_a_file_once_and_deletes_it(make_server, tmp_path):
    address = offered(make_server(url_prefix="/stars/"), stem="../RR Lyr\r\n")
    client = make_server(url_prefix="/stars/").test_client()
    assert address.startswith("/stars/downloads/")
    client.head(address).close()
    with client.get(address, headers={"Accept-Encoding": "gzip"}) as response:
        assert response.data == b"id\n1\n" * 500
        assert response.content_length == 2500
        assert response.headers["Content-Disposition"] == "attachment; filename=.._RR_Lyr_.csv"
    assert not waiting(tmp_path)
    assert client.get(address).status_code == 404


def test_a_file_needs_the_token_and_its_own_address(make_server, tmp_path):
    server = make_server(token="a long token")
    address, client = offered(server), server.test_client()
    assert client.get(address).status_code == 401
    for other in ("demo-stars.csv", f"{'0' * 32}-demo-stars.csv", ".."):
        answer = client.get(f"/downloads/{other}", headers={"Authorization": "Bearer a long token"})
        assert answer.status_code == 404
    assert len(waiting(tmp_path)) == 1


def test_a_full_disk_is_a_sentence_and_leaves_nothing(make_server, tmp_path):
    def fill(file):
        file.write(b"id")
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(VarstarError, match="No space left"):
        offered(make_server(), fill)
    assert not waiting(tmp_path)


def test_uncollected_files_are_bounded_and_expire(make_server, tmp_path, monkeypatch):
    server = make_server()
    monkeypatch.setattr(outbox, "_MOST_BYTES", 1000)
    offered(server)
    with pytest.raises(VarstarError, match="too many files"):
        offered(server)
    monkeypatch.setattr(outbox, "_SECONDS", -1)
    assert outbox.sweep_outbox(server.extensions["varstar.caches"].folder) == 0
    assert not waiting(tmp_path)
