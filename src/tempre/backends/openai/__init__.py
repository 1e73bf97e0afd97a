"""Any server of OpenAI's Chat Completions API, through the official client."""
