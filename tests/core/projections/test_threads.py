from threadpoolctl import ThreadpoolController

from core.threads import one_blas_thread


def test_overlapping_users_share_the_limit_and_the_last_one_lifts_it():
    blas = ThreadpoolController().select(user_api="blas")

    def counts():
        return {library["num_threads"] for library in blas.info()}

    with blas.limit(limits=2):
        before, first, second = counts(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert counts() <= {1}
        second.__exit__(None, None, None)
        assert counts() == before
