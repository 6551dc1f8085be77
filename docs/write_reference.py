"""Write docs/reference/python.md from the docstrings. Run: python docs/write_reference.py > docs/reference/python.md"""

import inspect
import re
import textwrap
from functools import cached_property

import bayesproof
from derive import language

INTRODUCTION = """\
# Python reference

Every name here is imported from `bayesproof`, and loads on first use. Bad input raises [`BadInput`](#badinput),
which is a `ValueError`. In the examples, `pd` is pandas.

A result prints as its command does, and shows as tables in a notebook. Its `to_dict()` is what `--json` prints.

`python docs/write_reference.py > docs/reference/python.md` writes this page from the docstrings.
"""
# The topic of a function, by the module that holds it.
TOPICS = {
    "Verifying formulas": (
        "bayesproof.checking",
        "bayesproof.verification",
        "bayesproof.replaying",
        "proofs_check.verdicts",
    ),
    "Deriving formulas": ("bayesproof.derivations", "bayesproof.designs", "derive.export"),
    "Reference values": ("bayesproof.values", "bayesproof.auditing"),
    "Named formulas": ("numeric",),
    "Analysing data": ("bayesproof.files", "bayesproof.contrasts", "bayesproof.selection", "bayesproof.simulation"),
}
NOTES = {
    "Named formulas": "[value.md](value.md#the-named-formulas-in-python) gives their ranges and accuracy. "
    "`CATALOGUE` holds those that `value`, `table` and `audit` take by name.",
    "Claims files": "These names are in `bayesproof.claims`. [claims_python.md](claims_python.md) explains them, and "
    "these too:\n\n{others}",
}
# The members of each class that users may rely on.
MEMBERS = {
    "Audit": "passed rows failures unjudged worst to_frame save plot",
    "Certified": "decimal_strings",
    "Checked": "verdict reason statement latex assumptions variables witness suspect missing reached rules",
    "Claim": "id lemma erratum needs note",
    "ClosedForm": "",
    "Contrast": "estimate standard_error interval t df p_value remarks log_bf log_bf_doubled log_bf_interval "
    "posterior effect_size certified plot",
    "ContrastFamily": "contrasts prior_odds posterior p_holm remarks plot",
    "ContrastStudy": "results to_frame save plot",
    "Derivation": "formulas verdict obstacle",
    "DerivedBayesFactors": "",
    "Design": "strata names marginal latex to_sympy",
    "Effect": "term level mean sd lower upper",
    "EffectSizeSummary": "mean sd median lower upper",
    "Effects": "rows to_frame predict plot",
    "Erratum": "words corrected",
    "DerivedFormula": "text verdict reason conditions rules latex to_sympy",
    "FormulaValue": "number certified reason",
    "Inclusion": "prior probability log_bf matched_log_bf error",
    "Information": "parameters matrix orthogonal",
    "Lemma": "statement result prove",
    "Lemmas": "",
    "ListedLemma": "name kind module title statement hypotheses",
    "Model": "name terms log_bf error prior posterior method value",
    "Need": "hypothesis words",
    "OneWayTest": "f df p_value log_bf",
    "Outcome": "id verdict reason as_expected witness mutants links repair sympy",
    "Plot": "save",
    "Proof": "have use calc fix assume sides result recall",
    "ReferenceTable": "name digits cases certified to_frame to_csv save",
    "Replayed": "claims steps",
    "ReplayedClaim": "id title verdict hypotheses statement definitions",
    "Judgement": "verdict reason witness rules as_expected",
    "AuditedRow": "label inputs reported truth error digits",
    "SampleSizes": "results to_frame save",
    "Selection": "models best count mass top inclusion notes effects predict to_frame plot plot_scale",
    "Shown": "outcome lemma variables to_sympy replay latex",
    "TwoWayStudy": "results to_frame save plot",
    "Verification": "as_expected in_full save_html save_proofs",
}


def call(name: str, function: object) -> str:
    signature = inspect.signature(function)
    parameters = [p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"]
    return f"`{name}{signature.replace(parameters=parameters, return_annotation=signature.empty)}`"


def escaped(prose: str) -> str:
    return re.sub(r"`[^`]*`|\*", lambda found: r"\*" if found[0] == "*" else found[0], prose)


def described(thing: object) -> str:
    prose, prompt, example = inspect.getdoc(thing).partition("\n\n>>>")
    return escaped(prose) + (f"\n\n```text\n>>>{example}\n```" if prompt else "")


def member(class_: type, name: str) -> tuple[str, str]:
    """A method or property with the first paragraph of its docstring, or a field with the comment beside it."""
    found = getattr(class_, name, None)
    if inspect.isfunction(found) or isinstance(found, property | cached_property):
        words = " ".join((inspect.getdoc(found) or "").split("\n\n")[0].split())
        return call(name, found) if inspect.isfunction(found) else f"`{name}`", words
    (owner, *_) = [base for base in class_.__mro__ if name in inspect.get_annotations(base)]
    comment = re.search(rf"^    {name}:.*  # (.*)", inspect.getsource(owner), re.M)
    return f"`{name}`", comment[1] if comment else ""


def members(class_: type) -> str:
    """A list of the members that users may rely on. Those that need no words share the first line."""
    listed = [member(class_, name) for name in MEMBERS[class_.__name__].split()]
    bare = ", ".join(shown for shown, words in listed if not words)
    lines = [bare, *(f"{shown}: {escaped(words)}" for shown, words in listed if words)]
    return "\n".join(f"- {line}" for line in lines if line)


def section(name: str, thing: object) -> str:
    if not inspect.isclass(thing):
        parts = [call(name, thing), described(thing)]
    else:
        parts = [described(thing), "" if issubclass(thing, Exception) else members(thing)]
    return "\n\n".join([f"### {name}", *filter(None, parts)])


def topic(thing: object) -> str:
    if inspect.isclass(thing):
        return "Exceptions" if issubclass(thing, Exception) else "Results"
    (title,) = [title for title, modules in TOPICS.items() if thing.__module__.startswith(modules)]
    return title


def is_documented(thing: object) -> bool:
    return inspect.isfunction(thing) or inspect.isclass(thing)


if __name__ == "__main__":
    chapters = {title: {} for title in (*TOPICS, "Claims files", "Results", "Exceptions")}
    for name in bayesproof.__all__:
        if is_documented(thing := getattr(bayesproof, name)):
            chapters[topic(thing)][name] = thing
    public = {name: thing for name, thing in vars(bayesproof.claims).items() if name[0] != "_"}
    chapters["Claims files"] = {n: t for n, t in public.items() if is_documented(t) and not hasattr(language, n)}
    others = textwrap.fill(", ".join(f"`{name}`" for name in public if name not in chapters["Claims files"]), 120)

    print(INTRODUCTION)
    print("| Topic | Names |\n|---|---|")
    for title, chapter in chapters.items():
        print(f"| [{title}](#{title.lower().replace(' ', '-')}) | {', '.join(f'`{name}`' for name in chapter)} |")
    for title, chapter in chapters.items():
        notes = [NOTES[title].format(others=others)] if title in NOTES else []
        print(f"\n## {title}", *notes, *(section(*named) for named in chapter.items()), sep="\n\n")
