import threading

from threadpoolctl import threadpool_info, threadpool_limits

from varstar_dash.science.threads import in_parallel, serial_blas


def least_blas_threads():
    return min(lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas")


def test_overlapping_requests_keep_blas_serial_until_the_last_ends():
    with threadpool_limits(3):
        first, second = serial_blas(), serial_blas()
        assert (first.__enter__(), second.__enter__()) == (3, 3)
        first.__exit__(None, None, None)
        assert least_blas_threads() == 1
        second.__exit__(None, None, None)
        assert least_blas_threads() == 3


def test_pieces_run_side_by_side_and_come_back_in_order():
    both_running = threading.Barrier(2, timeout=60)

    def work(piece):
        both_running.wait()
        return piece

    with threadpool_limits(2):
        assert in_parallel(work, range(6)) == list(range(6))
