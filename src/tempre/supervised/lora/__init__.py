"""A language model that learns to answer a prompt, through a LoRA adapter."""
