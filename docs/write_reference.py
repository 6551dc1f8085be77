"""Write docs/reference/python.md from the docstrings. Run: python docs/write_reference.py > docs/reference/python.md"""

import inspect
import re

import bayesproof
import numeric

INTRODUCTION = """\
# Python reference

Every public function of `bayesproof` and `numeric`.
[claims_python.md](claims_python.md) covers `derive` and `proofs_check`.
Bad input raises `ValueError`. In the examples, `pd` is pandas.

`python docs/write_reference.py > docs/reference/python.md` writes this page from the docstrings,
whose examples the tests run.
"""


def section(name: str, function: object) -> str:
    signature = inspect.signature(function)
    parameters = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    call = f"{name}{signature.replace(parameters=parameters, return_annotation=signature.empty)}"
    prose, prompt, example = inspect.getdoc(function).partition("\n\n>>>")
    prose = re.sub(r"`[^`]*`|\*", lambda found: r"\*" if found[0] == "*" else found[0], prose)
    shown = f"\n```text\n>>>{example}\n```\n" if prompt else ""
    return f"### {name}\n\n`{call}`\n\n{prose}\n{shown}"


print(INTRODUCTION, end="")
for package in bayesproof, numeric:
    print(f"\n## `{package.__name__}`")
    for name in package.__all__:
        if inspect.isfunction(function := getattr(package, name)):
            print(f"\n{section(name, function)}", end="")
