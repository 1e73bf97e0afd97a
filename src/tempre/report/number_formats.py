"""How the page writes its numbers."""

SMALLEST_P = 0.001
MISSING = "–"


def score(value: float) -> str:
    """Write a score with three decimals."""
    return f"{value:.3f}"


def share(value: float) -> str:
    """Write a share as a percentage, which is never rounded to exactly none or all."""
    if 0.999 < value < 1:
        return "> 99.9%"
    return "< 0.1%" if 0 < value < 0.001 else f"{value:.1%}"


def number(value: float) -> str:
    """Write a whole number with commas between the thousands."""
    return f"{value:,.0f}"


def seconds(value: float) -> str:
    """Write a time in seconds, with decimals only below ten."""
    return f"{value:,.2f}" if value < 10 else number(value)


def change(before: float, after: float) -> str:
    """Write the difference of two scores as printed, so that a reader's subtraction agrees."""
    difference = float(score(after)) - float(score(before))
    return f"{difference:+.3f}".replace("-", "\N{MINUS SIGN}") if difference else score(0)


def p_value(p: float) -> str:
    """Write a p-value with three decimals, or as `< 0.001`."""
    return f"< {SMALLEST_P}" if p < SMALLEST_P else score(p)


def p_equals(p: float) -> str:
    """Write a p-value for a sentence, as `p = 0.012` or `p < 0.001`."""
    return f"p {p_value(p)}" if p < SMALLEST_P else f"p = {p_value(p)}"
