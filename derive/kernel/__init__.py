"""The trusted code. It checks proofs and never looks for one: whatever is called proved has passed `certify`.

| `operations`, `terms`, `definitions`, `notation` | What a statement is |
| `theorem` | The steps of a proof, which are the only ways to make a theorem |
| `propositions`, `linear`, `signs`, `polynomials` | The four kinds of certificate that a step may be given |
| `sorts`, `defined`, `certify` | The last check: the statement is well sorted, defined, and what was proved |
| `rules` | Textbook facts, as data |
"""
