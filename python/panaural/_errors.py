"""The errors that the package finds before it calls Rust."""


def malformed(message: str) -> ValueError:
    """With the `kind` that Rust's errors have."""
    error = ValueError(message)
    vars(error)["kind"] = "malformed"
    return error
