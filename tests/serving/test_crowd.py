from tests.serving.crowd import crowd, wrong_views


def test_users_get_their_own_results_while_a_worker_is_killed(demo, backend, tmp_path):
    variables = {"VARSTAR_REDIS_URL": backend.get("redis_url", "")}
    outcome = crowd(demo, tmp_path, users=6, seconds=2, thinking=0, **variables)
    assert len(outcome.waits["refit"]) >= 6
    assert wrong_views(demo, outcome) == []
    assert outcome.shared_fits == 1
