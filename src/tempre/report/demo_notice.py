"""What a reader must be told of the bundled demo."""

DEMO_NOTICE = (
    "This is tempre's demo corpus. Its notes are invented and model-labelled: a language model "
    "wrote them and their labels, and no note describes a real patient. The scores show that a "
    "run works, and support no claim about any model."
)
