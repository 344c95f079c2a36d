"""Any board as an environment of Gymnasium's or PettingZoo's."""

try:
    import gymnasium  # noqa: F401
    import pettingzoo  # type: ignore[import-untyped]  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "the environments need Gymnasium and PettingZoo; "
        'in a Plyground checkout, run: pip install ".[learn]"',
        name=error.name,
    ) from error
