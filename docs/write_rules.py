"""Write docs/trust/rules.md from the kernel's rules. Run: python docs/write_rules.py > docs/trust/rules.md"""

from derive.kernel.rules import RULES, TOPICS, Rule
from derive.printing import Page

INTRODUCTION = """\
# The rules

The kernel assumes these {count} facts and no others, beside the steps that [verdicts.md](verdicts.md) describes.
Each holds for all values of its variables that meet the conditions after "if", as
[the semantics](semantics.md#inside-a-proof) reads them.
`bayesproof show NAME` prints one, and `bayesproof verify --json` lists those beneath each claim.

`python docs/write_rules.py > docs/trust/rules.md` writes this page from the kernel's source.

| Notation | Means |
|---|---|
| `𝟙[φ]` | 1 if φ holds, else 0 |
| `{{a, …, b}}` | The integers from a to b; none if b < a |
| `orderings(J)` | The lists s₁, s₂, … that hold each element of J once |
| `x[i ← v]` | The point or list x, with coordinate i set to v |
| `A′`, `Iₙ`, `0_{{n×p}}` | The transpose, the identity and a matrix of zeros |
| `[fᵣₛ]_{{r,s: n×p}}` | The n × p matrix with these entries |
| `[A, B; C, D]` | A matrix of blocks, row by row |
| `row_{{j∈J}}(Aⱼ)`, `diag_{{j∈J}}(Aⱼ)` | Blocks side by side, and on the diagonal |
| `partⱼ` | The matrix [0, …, I, …, 0] that picks block j out of a stacked vector |
| `eigenbasis_{{j∈J}}(Pⱼ)` | An orthogonal matrix whose columns are eigenvectors of every Pⱼ |
| `eigenspace_{{j∈J}}(Pⱼ)[r]` | The set of the j for which Pⱼ keeps column r of that matrix |
"""


def section(rule: Rule) -> str:
    terms = [rule.statement, *rule.hypotheses]
    page = Page(terms)
    lines = [*page.rows(rule.statement), *(f"  if {page.write(hypothesis)}" for hypothesis in rule.hypotheses)]
    if meanings := page.definitions(*terms) + page.sizes(*terms):
        lines.append(f"  where {', '.join(meanings)}")
    if partial := sorted({x.data.name for t in terms for x in t.free if x.partial}):
        lines.append(f"  {', '.join(partial)} may diverge")
    return "\n".join([f"### `{rule.name}`: {rule.words}", "", "```text", *lines, "```", ""])


if __name__ == "__main__":
    print(INTRODUCTION.format(count=len(RULES)), end="")
    for module, listed in TOPICS.items():
        title, words = module.__name__.rpartition(".")[2].capitalize(), str(module.__doc__).splitlines()[0]
        print(f"\n## {title}\n\n{words}\n", *map(section, listed), sep="\n", end="")
