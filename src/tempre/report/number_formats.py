"""How the page writes its numbers."""

SMALLEST_P = 0.001
MISSING = "–"


def score(value: float) -> str:
    return f"{value:.3f}"


def share(value: float) -> str:
    """One broken triangle in thousands must not read as none."""
    if 0.999 < value < 1:
        return "> 99.9%"
    return "< 0.1%" if 0 < value < 0.001 else f"{value:.1%}"


def number(value: float) -> str:
    return f"{value:,.0f}"


def seconds(value: float) -> str:
    return f"{value:,.2f}" if value < 10 else number(value)


def change(before: float, after: float) -> str:
    """Of the two scores as they are printed, so that a reader's own subtraction agrees."""
    difference = float(score(after)) - float(score(before))
    return f"{difference:+.3f}".replace("-", "\N{MINUS SIGN}") if difference else score(0)


def p_value(p: float) -> str:
    return f"< {SMALLEST_P}" if p < SMALLEST_P else score(p)


def p_equals(p: float) -> str:
    return f"p {p_value(p)}" if p < SMALLEST_P else f"p = {p_value(p)}"
