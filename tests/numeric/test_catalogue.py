import ast
import cProfile
import inspect

import mpmath
import numpy as np
import pytest

import numeric
from numeric import inlined, one_block
from numeric.formulas import lee, minsun, mixtures, regression
from numeric.operations import BALLS, FLOATS, mpmath_operations, to_balls
from numeric.quadrature import balls

ENTRIES = pytest.mark.parametrize("entry", numeric.CATALOGUE.values(), ids=list(numeric.CATALOGUE))


@ENTRIES
def test_inputs_are_the_functions_arguments(entry):
    assert [spec.name for spec in entry.inputs] + ["digits"] == list(inspect.signature(entry.function).parameters)


@ENTRIES
def test_floats_match_balls_on_the_hard_cases(entry):
    for case in entry.hard_cases:
        arguments = entry.parse(case)
        ball = entry.function(**arguments, digits=25)
        assert ball.certified
        assert abs(entry.function(**arguments) - ball) < 1e-14 * max(abs(ball), entry.is_log)


RUNS = {
    "log_bf_t": [mixtures.log_likelihood_ratio, mixtures.log_inverse_gamma],
    "log_bf_zellner_siow": [mixtures.log_likelihood_ratio, mixtures.log_inverse_gamma],
    "log_bf_hyper_g": [mixtures.log_likelihood_ratio, mixtures.log_hyper_g],
    "log_bf_hyper_g_n": [mixtures.log_likelihood_ratio, mixtures.log_hyper_g, regression.g_of_hyper_g_n],
    "log_bf_robust": [mixtures.log_likelihood_ratio, mixtures.log_hyper_g, regression.g_of_robust],
    "log_bf_block": [mixtures.log_likelihood_ratio, mixtures.log_inverse_gamma],
    "log_bf_divergence": [mixtures.log_likelihood_ratio, mixtures.log_inverse_gamma],
    "log_bf_intrinsic": [mixtures.log_likelihood_ratio, mixtures.log_variance_ratio, lee.contrast_variance],
    "u_gamma": [minsun.u_step],
    "log_marginal_anova": [minsun.log_marginal_strata, minsun.anova_rank],
}


@ENTRIES
@pytest.mark.parametrize("digits", [None, 10])
def test_each_function_runs_the_formulas_that_the_proofs_run(entry, digits):
    formulas = RUNS.get(entry.name) or [(vars(lee) | vars(minsun))[entry.name]]
    one_block._rules.cache_clear()
    balls._run.cache_clear()
    balls._weighted_nodes.cache_clear()
    inlined.weighted_sum.cache_clear()
    with cProfile.Profile() as profile:
        entry.function(**entry.parse(entry.hard_cases[0]), digits=digits)
    assert {formula.__code__ for formula in formulas} <= {call.code for call in profile.getstats()}


@pytest.mark.parametrize("module", [lee, minsun, mixtures, regression])
def test_formulas_have_no_branch_loop_or_float(module):
    functions = [node for node in ast.parse(inspect.getsource(module)).body if isinstance(node, ast.FunctionDef)]
    for node in (node for function in functions for statement in function.body for node in ast.walk(statement)):
        assert not isinstance(node, ast.If | ast.IfExp | ast.For | ast.While | ast.comprehension | ast.Subscript)
        assert not (isinstance(node, ast.Constant) and isinstance(node.value, float))


@pytest.mark.parametrize(
    ("formula", "arguments"),
    [
        (mixtures.log_likelihood_ratio, (9, 2, [1, 2], [3, 5], [0.5, 7])),
        (minsun.u_integrand, (0.5, [1, 2])),
        (lee.log_m1, (1.5, 3, -2, [-2, 1], [3, 4])),
    ],
)
def test_one_formula_runs_on_floats_mpmath_and_balls(formula, arguments):
    context = mpmath.MPContext()
    floats = [np.array(x, float)[()] for x in arguments]
    expected = pytest.approx(formula(FLOATS, *floats), rel=1e-13)
    assert float(formula(BALLS, *map(to_balls, floats))) == expected
    assert float(formula(mpmath_operations(context), *map(np.frompyfunc(context.mpf, 1, 1), floats))) == expected
