"""Fits so close that float64 loses the residual, against the definition with n × n matrices of 400-bit numbers."""

import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from flint import arb, arb_mat, ctx
from scipy.special import logsumexp

from bayesproof import select
from bayesproof.selection import problem

N = 10


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(400):
        yield


def close_fit(seed, noise, x=1.0, a=0.0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.normal(size=N), "a": list("pppqqrrrrr"), "b": list("ststsststt")})
    frame["z"] = frame.x / 2 + random.normal(size=N)
    return frame.assign(y=x * frame.x + a * (frame.a == "q") + noise * (random.normal(size=N) + frame.z))


def projection(frame, term):
    columns = np.ones((N, 1), object)
    if factors := [name for name in term.split(":") if name in "ab"]:
        columns = pd.get_dummies(frame[factors].sum(axis=1)).to_numpy(int).astype(object)
    for name in set(term.split(":")) & set("xz"):
        values = np.array([[arb(value)] for value in frame[name]])
        columns = columns * (values - values.sum() / N)
    x = arb_mat(columns.tolist())
    return x * (x.transpose() * x).solve(x.transpose())


def likelihood(frame, terms, keep="1"):
    """log B as a function of the g's."""
    identity, y = arb_mat(np.eye(N).tolist()), arb_mat(frame[["y"]].to_numpy().tolist())
    outside = identity - projection(frame, "1")
    outside -= projection(frame, keep) * (keep != "1")
    blocks, y = [outside * projection(frame, term) * outside for term in terms], outside * y
    dof, total = N - 1 - (keep != "1"), (y.transpose() * y)[0, 0]

    def log_b(*g):
        v = sum((block * arb(value) for block, value in zip(blocks, g, strict=True)), identity)
        return float(-(v.det().log() + dof * ((y.transpose() * v.solve(y))[0, 0] / total).log()) / 2)

    return log_b


@pytest.mark.parametrize(("terms", "keep"), [("x z", "1"), ("a x a:x", "1"), ("a b a:b x z", "1"), ("a z", "x")])
def test_at_a_fixed_g(terms, keep):
    frame, terms = close_fit(1, 1e-10), terms.split()
    result = select(frame, f"y ~ {'+'.join(terms)}", "fixed", g=10**15, keep=None if keep == "1" else keep)
    assert result.within_tolerance
    for model in result.models:
        expected = likelihood(frame, model.terms, keep)(*[10**15] * len(model.terms))
        assert abs(model.log_bf - expected) <= model.error + 1e-13


@pytest.mark.parametrize(
    ("noise", "a", "starts"),
    [(1e-10, 0, {"x": 38}), (1e-11, 0, {"x": 42, "z": -3}), (1e-10, 1e-4, {"x": 30, "a": 12})],
)
def test_under_zellner_siow(noise, a, starts):
    """`starts` gives the log h below which each block's posterior has no mass to speak of."""
    frame, step = close_fit(2, noise, a=a), 0.4
    result = select(frame, f"y ~ {'+'.join(starts)}", "zellner-siow")
    log_b, logs = likelihood(frame, starts), []
    for u in itertools.product(*(np.arange(start - 2, start + 36, step) for start in starts.values())):
        log_prior = sum(math.log(step / math.sqrt(math.pi)) - v / 2 - math.exp(-v) for v in u)
        logs.append(log_prior + log_b(*(N / 2 * np.exp(u))))
    assert result.within_tolerance and not result.notes
    assert abs(result["+".join(starts)].log_bf - logsumexp(logs)) <= result["+".join(starts)].error


@pytest.mark.parametrize("prior", ["zellner-siow", "hyper-g", "rouder"])
def test_many_orthogonal_covariates_are_as_good_as_factors(prior):
    frame = pd.DataFrame(itertools.product([-1.0, 1.0], repeat=4), columns=list("pqrs"))
    frame["y"] = frame.p + 1e-10 * np.random.default_rng(0).normal(size=16)
    result = select(frame, "y ~ .", prior)
    factors = select(frame, "y ~ C(p) + C(q) + C(r) + C(s)", prior, scale=8**-0.5 * 2**0.5 if prior == "rouder" else 1)
    assert result.estimates.error.max() <= 1e-8
    for terms in ["p"] if prior == "rouder" else ["p", "p + q + r + s"]:
        assert abs(result[terms].log_bf - factors[terms].log_bf) <= result[terms].error + factors[terms].error


def test_nearly_collinear_columns_do_not_make_a_fit_perfect():
    """The residual is 1e-7 of the spread, which is about what float64 loses to x and z."""
    frame = close_fit(4, 1e-7, a=1).assign(z=lambda f: f.x + 1e-8 * f.z)
    model = select(frame, "y ~ x + z + a", "fixed", g=10**15)["x + z + a"]
    assert abs(model.log_bf - likelihood(frame, model.terms)(*[10**15] * 3)) <= model.error + 1e-13 < 1e-8


def test_tasks_can_go_to_another_process(monkeypatch):
    arguments = close_fit(3, 1e-10), "y ~ a + x + z", "rouder"
    expected = select(*arguments).models

    def run(tasks, seconds):
        tasks[0]()
        return [task() for task in pickle.loads(pickle.dumps(tasks))]

    monkeypatch.setattr(problem, "_with_progress", run)
    assert select(*arguments).models == expected
