import functools
import subprocess
import sys
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from varstar_dash.web.cache.keys import digest


@dataclass(frozen=True)
class Choice:
    clusters: int


def test_arrays_that_print_alike_have_different_keys():
    first, second = np.arange(5000), np.arange(5000)
    second[2500] = 0
    assert repr(first) == repr(second)
    assert digest(first) != digest(second)


def test_different_values_have_different_keys():
    values = [
        *(None, "None", "", b"", 0, 0.0, False, "0", 0.1, np.nextafter(0.1, 1)),
        *(("ab", "c"), ("a", "bc"), (("a",), "b"), (("a", "b"),), {"a": "b"}, {"b": "a"}, {"a"}),
        *(np.zeros(4), np.zeros((2, 2)), np.zeros(4, int), np.array(["a"], object)),
        *(pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]}), pd.DataFrame({"a": [1]}, [5])),
        *(Choice(3), Choice(4), np.sum, np.mean, functools.partial(np.sum, axis=0)),
        *(SimpleNamespace(key=key, name=name) for key in "ab" for name in "ab"),
    ]
    assert len(set(map(digest, values))) == len(values)


def test_equal_values_have_one_key():
    assert digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1})
    assert digest(np.int64(3), np.float64(0.5)) == digest(3, 0.5)
    assert digest(np.arange(6)[::2]) == digest(np.array([0, 2, 4]))


def test_a_key_is_the_same_in_every_process():
    call = "digest({'FU', 'FO', 'T2', 'EB'}, 1.5, digest)"
    script = f"from varstar_dash.web.cache.keys import digest; print({call})"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == eval(call)


@pytest.mark.parametrize("value", [object(), lambda: None, iter([1])])
def test_a_value_that_cannot_be_written_out_is_refused(value):
    with pytest.raises(TypeError):
        digest(value)
