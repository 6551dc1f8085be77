"""Generated designs, and Bayes factors straight from the definitions, with n × n matrices and no structure."""

import itertools
from functools import cache, reduce
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import null_space, orth
from scipy.special import logsumexp


def crossed(replicates, **levels):
    cells = itertools.product(*map(range, levels.values()), range(replicates))
    return pd.DataFrame([cell[:-1] for cell in cells], columns=list(levels))


def layout(name, random):
    """The factors' codes, the formula's right side, and the random factors."""
    match name:
        case "balanced":
            return crossed(3, a=2, b=3), "a * b", []
        case "one per cell":
            return crossed(1, a=3, b=4), "a * b", []
        case "unbalanced":
            return crossed(4, a=2, b=3).sample(20, random_state=random), "a * b", []
        case "empty cell":
            return crossed(2, a=3, b=3).iloc[3:], "a * b", []
        case "saturated with an empty cell":
            return crossed(1, a=3, b=3).iloc[1:], "a * b", []
        case "proportional":
            frame = crossed(1, a=2, b=3)
            return frame.loc[frame.index.repeat((1 + frame.a) * (2 + frame.b))], "a * b", []
        case "nested":
            return crossed(2, a=2, b=2, c=2), "a / b / c", []
        case "nested with its own labels":
            return crossed(3, b=7).assign(a=lambda f: f.b // 3), "a + b", []
        case "latin square":
            return crossed(1, a=4, b=4).assign(c=lambda f: (f.a + f.b) % 4), "a + b + c", []
        case "confounded":
            return crossed(3, a=2, b=2).assign(c=lambda f: (f.a + f.b) % 2), "a + c + a:b", []
        case "split plot":
            return crossed(1, c=8, b=3).assign(a=lambda f: f.c % 2), "a + b", ["c"]
        case "random slopes":
            return crossed(2, c=5, a=2), "a * c", ["c"]
        case "many levels":
            return crossed(1, c=70, a=3).sample(150, random_state=random), "a + x", ["c"]
        case "covariates":
            return crossed(7, a=3), "a + x + group(u, v)", []
        case "slopes":
            return crossed(7, a=3), "a * x", []
        case "regression":
            return crossed(15, a=1), "x * u", []
        case "three-way":
            return crossed(2, a=2, b=2, c=3), "a * b * c", []
        case "unbalanced three-way":
            return crossed(3, a=2, b=2, c=2).iloc[2:-1], "a * b * c", []


@pytest.fixture(scope="session")
def generate():
    def generated(name, seed=0, effect=1.0):
        random = np.random.default_rng(seed)
        codes, right, random_factors = layout(name, random)
        frame = pd.DataFrame({column: [f"L{code}" for code in codes[column]] for column in codes})
        for column in "xuv":
            frame[column] = (random.normal(size=len(frame)) + 0.5 * codes.a.to_numpy()).round(3)
        frame.attrs["nested"] = name in ("nested", "confounded")  # each term's last factor, in the others
        signal = sum(random.normal(size=codes[column].max() + 1)[codes[column]] for column in codes)
        signal = signal + ("x" in right) * frame.x
        return (
            frame.assign(y=(effect * signal + random.normal(size=len(frame))).round(3)),
            f"y ~ {right}",
            random_factors,
        )

    return generated


def columns_of(frame, term, contrasts=()):
    parts = []
    for variable in term.split(":"):
        if "+" in variable or frame[variable].dtype.kind == "f":
            values = frame[variable.split("+")].to_numpy()
            parts.append(values - values.mean(axis=0))
        else:
            indicators = pd.get_dummies(frame[variable]).to_numpy(float)
            basis = null_space(np.ones((1, indicators.shape[1])))
            parts.append(indicators @ basis if variable in contrasts else indicators)
    return reduce(lambda left, right: np.einsum("ni,nj->nij", left, right).reshape(len(frame), -1), parts)


def roots_of(frame, terms, prior, random):
    """Matrices Z for which a block adds hZZ' to the covariance, each with the prior whose standard law h has."""
    n = len(frame)
    roots, covariates = [], []
    for term in terms:
        columns = columns_of(frame, term, set(term[-1] if frame.attrs.get("nested") else "abcd") - set(random))
        if set(term) & set(random):
            roots.append((columns / np.prod([frame[x].std(ddof=0) for x in set(term) & set("xuv")]), "rouder"))
        elif prior != "rouder":
            roots.append((orth(columns_of(frame, term)) * (1 if prior == "hyper-g" else n**0.5), prior))
        elif set(term) & set("xuv"):
            covariates.append(columns - columns.mean(axis=0))
        else:
            roots.append((columns / 2, prior))
    return roots + ([(orth(np.hstack(covariates)) * (n / 8) ** 0.5, prior)] if covariates else [])


@cache
def rule(prior, count):
    """Nodes h and log weights: Gauss–Legendre in a variable that is stretched towards both ends of log h."""
    if prior == "fixed":
        return np.ones(1), np.zeros(1)
    x, weights = np.polynomial.legendre.leggauss(count)
    low, high = np.arcsinh([-5.5 if prior == "hyper-g" else -1.8, 9])
    v = low + (high - low) * (x + 1) / 2
    h = np.exp(2 + 5 * np.sinh(v))
    density = 0.5 * (1 + h) ** -1.5 if prior == "hyper-g" else np.exp(-0.5 / h) / np.sqrt(2 * np.pi * h**3)
    return h, np.log(weights * (high - low) / 2 * 5 * np.cosh(v) * h * density + 1e-300)


def log_expectation(frame, terms, prior, random, keep):
    if not terms:
        return 0.0
    outside = null_space(np.column_stack([np.ones(len(frame)), *(columns_of(frame, term) for term in keep)]).T)
    roots, priors = zip(*sorted(roots_of(frame, terms, prior, random), key=lambda z: z[0].shape[1]), strict=True)
    roots = [outside.T @ root for root in roots]
    y = outside.T @ frame.y.to_numpy()
    y, dof, span = y / np.linalg.norm(y), len(y), orth(np.hstack(roots), 1e-10)
    sse, y, roots = np.sum((y - span @ (span.T @ y)) ** 2), span.T @ y, [span.T @ root for root in roots]

    *others, last = roots
    rules = [np.transpose(rule(own, 150 if len(roots) < 3 else 90)) for own in priors[:-1]]
    chosen = np.array(nodes := list(itertools.product(*rules))).reshape(len(nodes), len(others), 2)  # h, log weight
    stack = [np.broadcast_to(np.eye(len(y)), (len(chosen), len(y), len(y)))]
    stack += [np.sqrt(h)[:, None, None] * root.T for h, root in zip(chosen[..., 0].T, others, strict=True)]
    lower = np.linalg.qr(np.concatenate(stack, axis=1), mode="r").mT
    whitened = np.linalg.solve(lower, np.column_stack([last, y]))
    basis, sizes, _ = np.linalg.svd(whitened[..., :-1])
    values = np.zeros((len(chosen), len(y)))
    values[:, : sizes.shape[1]] = sizes**2
    # The largest block is diagonalised against V of the others, for each of their nodes.
    last_h, last_weights = rule(priors[-1], 90 if len(y) < 30 and len(roots) == 3 else 700)
    spread = 1 + last_h[:, None] * values[:, None]
    quadratic = sse + ((basis.mT @ whitened[..., -1:]).mT ** 2 / spread).sum(axis=-1)
    log_determinant = np.log(spread).sum(axis=-1) + np.log(lower.diagonal(0, 1, 2) ** 2).sum(axis=-1, keepdims=True)
    log_prior = last_weights + chosen[..., 1].sum(axis=1, keepdims=True)
    return logsumexp(log_prior - (log_determinant + dof * np.log(quadratic)) / 2)


@pytest.fixture(scope="session")
def by_definition():
    """A model's log Bayes factor, for up to three g's. Factors are called a to d, and covariates x, u and v."""

    def log_bf(frame, terms, prior, always=(), random=(), keep=()):
        null, model = (log_expectation(frame, [*some, *always], prior, random, keep) for some in ((), terms))
        return model - null

    return log_bf


@pytest.fixture(scope="session")
def definitions():
    return SimpleNamespace(columns_of=columns_of, roots_of=roots_of)


@pytest.fixture
def teeth(data):
    return pd.read_csv(data / "ToothGrowth.csv")


@pytest.fixture
def cars(data):
    return pd.read_csv(data / "mtcars.csv")
