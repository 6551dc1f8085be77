"""The signs of the two notations, and how a name such as `theta_10` or `ybar` is written in each."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

# Each form as (text, LaTeX), with # for each part in order, or #1, #2, ...
_FORMS = {
    "minus": (" − ", " - "),
    "negative": ("−#", "-#"),
    "times": (" ", r" \, "),
    "dot": (" · ", r" \cdot "),
    "pi": ("π", r"\pi"),
    "euler": ("γ_E", r"\gamma_{\mathrm{E}}"),
    "trace": ("tr#", r"\operatorname{tr}#"),
    "rank": ("rank#", r"\operatorname{rank}#"),
    "det": ("det#", r"\det#"),
    "diag": ("diag", r"\operatorname{diag}"),
    "row": ("row", r"\operatorname{row}"),
    "subsets": ("subsets#", r"\operatorname{subsets}#"),
    "orderings": ("orderings#", r"\operatorname{orderings}#"),
    "eigenbasis": ("eigenbasis", r"\operatorname{eigenbasis}"),
    "eigenspace": ("eigenspace", r"\operatorname{eigenspace}"),
    "indicator": ("𝟙#", r"\mathbf{1}#"),
    "cases": ("", r"\begin{cases} #2 & \text{if } #1 \\ #3 & \text{otherwise} \end{cases}"),
    "sum": ("Σ", r"\sum"),
    "prod": ("∏", r"\prod"),
    "kron": ("⊗", r"\bigotimes"),
    "integral": ("∫", r"\int"),
    "d": ("# d#", r"# \, d#"),
    "limit": ("lim", r"\lim"),
    "to": ("#→#", r"# \to #"),
    "from_above": ("#⁺", "{#}^{+}"),
    "from_below": ("#⁻", "{#}^{-}"),
    "partial": ("∂#", r"\partial #"),
    "operator": ("#/#", r"\frac{#}{#}"),
    "onward": ("#, …", r"#, \dots"),
    "listed": ("[#]", r"\begin{pmatrix} # \end{pmatrix}"),
    "infinity": ("∞", r"\infty"),
    "dots": ("#, …, #", r"#, \dots, #"),
    "empty": ("∅", r"\varnothing"),
    "union": ("# ∪ #", r"# \cup #"),
    "meet": ("# ∩ #", r"# \cap #"),
    "setminus": ("# ∖ #", r"# \setminus #"),
    "maps": ("# ↦ #", r"# \mapsto #"),
    "put": ("# ← #", r"# \leftarrow #"),
    "reals": ("ℝ", r"\mathbb{R}"),
    "integers": ("ℤ", r"\mathbb{Z}"),
    "naturals": ("ℕ₀", r"\mathbb{N}_{0}"),
    "=": ("=", "="),
    "<": ("<", "<"),
    ">": (">", ">"),
    "≠": ("≠", r"\neq"),
    "≤": ("≤", r"\leq"),
    "≥": ("≥", r"\geq"),
    "∈": ("∈", r"\in"),
    "∉": ("∉", r"\notin"),
    "⊆": ("⊆", r"\subseteq"),
    "⊈": ("⊈", r"\nsubseteq"),
    "implies": ("# ⟹ #", r"# \Longrightarrow #"),
    "iff": ("# ⟺ #", r"# \Longleftrightarrow #"),
    "beside": ("[#, #]", r"\begin{pmatrix} # & # \end{pmatrix}"),
    "blocks": ("[#, #; #, #]", r"\begin{pmatrix} # & # \\ # & # \end{pmatrix}"),
    "by": ("#×#", r"# \times #"),
}
GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi "  # noqa: SIM905
        "psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega ell".split(),
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩℓ",
        strict=True,
    )
)
_GREEK_NAMES = {letter: name for name, letter in GREEK.items()}
ACCENTS = {"bar": "\u0304", "hat": "\u0302", "tilde": "\u0303"}
_NAME = re.compile(rf"({'|'.join(GREEK)}|[A-Za-z{''.join(_GREEK_NAMES)}])(2?)(bar|hat|tilde|star)?((?:_[A-Za-z0-9]+)*)")
_LOWERED = dict(zip("0123456789+−aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
_RAISED = dict(zip("0123456789−()*′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁽⁾*′", strict=True))
_ESCAPES = {sign: "\\" + sign for sign in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}
_TALL = re.compile(r"\\(frac|sum|prod|int|lim|bigotimes|begin|left)(?![a-z])")


def escape(words: str) -> str:
    """Words as LaTeX text, in which no sign is a command."""
    return "".join(_ESCAPES.get(sign, sign) for sign in words)


class Symbol(NamedTuple):
    base: str
    below: tuple[str, ...] = ()
    above: str = ""


class Style:
    """Plain text, or LaTeX."""

    def __init__(self, is_latex: bool) -> None:
        self.is_latex = is_latex

    def __call__(self, form: str, *parts: str) -> str:
        return fill(_FORMS[form][self.is_latex], parts)

    def words(self, words: str) -> str:
        return rf"\text{{{escape(words)}}}" if self.is_latex else words

    def fence(self, inside: str, pair: str = "()") -> str:
        if not self.is_latex:
            return pair[0] + inside + pair[1]
        left, right = (_ESCAPES.get(sign, sign) for sign in pair)
        return rf"\left{left} {inside} \right{right}" if _TALL.search(inside) or pair == "||" else left + inside + right

    def scripts(self, base: str, below: str = "", above: str = "") -> str:
        if self.is_latex:
            prime = "'" if above == "′" else ""
            return base + (f"_{{{below}}}" if below else "") + (prime or (f"^{{{above}}}" if above else ""))
        return base + _script("_", below, _LOWERED) + _script("^", above, _RAISED)

    def symbol(self, symbol: Symbol) -> str:
        short = all(len(index) == 1 for index in symbol.below) and not "".join(symbol.below).isdigit()
        return self.scripts(symbol.base, ("" if short else ",").join(symbol.below), symbol.above)

    def name(self, name: str, others: Collection[str] = ()) -> Symbol:
        """`sigma2` is σ², unless one of the `others`, such as `sigma1` or `sigma`, would make that misleading."""
        match = _NAME.fullmatch("lambda" if name in ("lam", "lambda_") else name)
        if match is None or (match[2] and not _is_square(match[1], others)):
            return Symbol(self._word(name))
        letter, square, accent, below = match.groups()
        base = self._word(letter)
        if accent in ACCENTS:
            base = rf"\{accent}{{{base}}}" if self.is_latex else unicodedata.normalize("NFC", base + ACCENTS[accent])
        return Symbol(base, tuple(map(self._word, below.split("_")[1:])), square + "*" * (accent == "star"))

    def _word(self, word: str) -> str:
        word = _GREEK_NAMES.get(word, word)
        if word in GREEK:
            return "\\" + word if self.is_latex else GREEK[word]
        if not self.is_latex:
            return word if word.isidentifier() or word.isalnum() else ascii(word)
        if re.fullmatch("[A-Za-z]|[0-9]+", word):
            return word
        return rf"\mathrm{{{word}}}" if re.fullmatch("[A-Za-z0-9]+", word) else self.words(word)


def is_symbol(name: str) -> bool:
    """Whether the name is written as one letter, perhaps with an accent and subscripts."""
    return bool(_NAME.fullmatch(name)) or name in ("lam", "lambda_")


def fill(template: str, parts: Sequence[str]) -> str:
    in_order = iter(parts)
    return re.sub(r"#(\d?)", lambda slot: parts[int(slot[1]) - 1] if slot[1] else next(in_order), template)


def _is_square(letter: str, others: Collection[str]) -> bool:
    return letter in ("sigma", "S", "R") and not any(letter + end in others for end in ("", "0", "1", "3"))


def _script(sign: str, script: str, small: dict[str, str]) -> str:
    script = re.sub(r" ([-+−=∈∉⊆≠≤≥<>∪∩∖]) ", r"\1", script)
    if all(letter in small for letter in script):
        return "".join(small[letter] for letter in script)
    if len(script) == 1:
        return sign + script
    return f"_{{{script}}}" if sign == "_" else f"^({script})"


TEXT, LATEX = Style(False), Style(True)
