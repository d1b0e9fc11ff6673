from functools import cache

import pytest
from made_machines import QUICK, entries

import swashplate as sp


@cache
def _trained(method):
    return sp.train(entries(), method=method, group_by="pump", elements=7, settings=QUICK[method])


@pytest.fixture(params=QUICK)
def any_model(request):
    return _trained(request.param)


@pytest.fixture
def model():
    return _trained("auto")
