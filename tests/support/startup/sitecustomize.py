"""Python runs this at the start of each process that a test starts.

Most are short jobs, which would spend a tenth of their time collecting garbage among their imports.
"""

import gc

gc.set_threshold(100_000)
