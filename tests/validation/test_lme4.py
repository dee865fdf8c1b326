"""Random designs of every kind against lme4 and lmerTest; see validation/lme4/reference.R."""

import pytest

from validation.lme4.agreement import REFERENCE, through_icc, through_variance_components
from validation.lme4.designs import EACH, cases

CASES = list(cases())
# lme4 stops within about 1e-8 of the best criterion, which settles a variance to about 1e-5 of the
# total. lmerTest's df rest on numerical second derivatives.
LIMITS = {"ratings": 0, "variance": 1e-5, "criterion": 1e-6, "estimate": 1e-4, "se": 1e-4}
LIMITS |= {"df": 1e-3}


def beyond_limits(gaps):
    return {name: gap for name, gap in gaps.items() if not gap <= LIMITS[name]}


def test_the_data_are_those_that_lme4_fitted():
    assert len(CASES) >= 200
    assert {c.name: c.checksum for c in CASES} == {
        name: fit["checksum"] for name, fit in REFERENCE.items() if name != "versions"
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_icc(case):
    assert not beyond_limits(through_icc(case))


# A step that shares no factor with EACH visits every kind of design and of adjustment.
@pytest.mark.parametrize("case", [*CASES[:: EACH - 1], CASES[-1]], ids=lambda case: case.name)
def test_variance_components(case):
    assert not beyond_limits(through_variance_components(case))
