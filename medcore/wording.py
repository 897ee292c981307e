"""Numbers as every method shows them."""


def percent(probability: float) -> str:
    """Return a probability in whole percent, never as 0% or 100%."""
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"
