"""Python runs this at the start of each process that a test starts."""

import process_setup  # noqa: F401
