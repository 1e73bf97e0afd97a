"""For vLLM's `--middleware`: append each request's body to the file in TEMPRE_TEST_REQUESTS."""

import json
import os
from pathlib import Path


async def note(request, answer):
    if request.method == "POST":
        body = await request.json()
        with Path(os.environ["TEMPRE_TEST_REQUESTS"]).open("a") as file:
            print(json.dumps(body), file=file)
    return await answer(request)
