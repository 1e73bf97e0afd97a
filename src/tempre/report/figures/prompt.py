"""A prompt on an invented sentence: Kougia's Figure 4."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

from matplotlib.figure import Figure

from tempre.config import Prompt
from tempre.core.relations import Scheme
from tempre.report.figures.style import BLUE, GREY
from tempre.zeroshot.prompt_inputs import sample_turns
from tempre.zeroshot.strategies import PromptInputs, make_strategy

WIDTH, LINE = 100, 0.17


def draw_prompt(
    name: str, prompt: Prompt, template: str | None, schemes: Sequence[Scheme] = ("intervals",)
) -> Figure:
    """Draw a prompt's conversation about an invented sentence, once for each label scheme.

    Its examples are left out, since they quote notes.
    """
    hidden = f"[Not shown: its examples, {prompt.examples} in all]"
    messages = [("", hidden, GREY)] if prompt.examples else []
    for scheme in schemes:
        if [*schemes] != ["intervals"]:
            messages.append(("", f"[For corpora that compare {scheme.replace('-', ' ')}]", GREY))
        messages += _conversation(prompt, PromptInputs(template), scheme)
    rows = []
    for speaker, text, colour in messages:
        for number, line in enumerate(_wrapped(text)):
            rows.append(("" if number else speaker, line, colour))
    figure = Figure(figsize=(8.5, 0.45 + LINE * len(rows)))
    axes = figure.add_subplot(ylim=(len(rows), 0))
    axes.set_axis_off()
    axes.set_title(name, loc="left", color=GREY)
    for row, (speaker, line, colour) in enumerate(rows):
        axes.text(0, row + 0.8, f"{speaker:7}{line}", color=colour, family="monospace", size=8.5)
    return figure


def _wrapped(text: str) -> Iterator[str]:
    """Yield the lines of a text, wrapped to the figure's width."""
    for paragraph in text.split("\n"):
        yield from wrap(paragraph, WIDTH) or [""]


def _conversation(
    prompt: Prompt, prompt_inputs: PromptInputs, scheme: Scheme
) -> Iterator[tuple[str, str, str]]:
    """Yield the speaker, the text and the colour of each message in a sample conversation."""
    strategy = make_strategy(prompt, prompt_inputs, scheme=scheme)
    for turn in sample_turns(prompt, prompt_inputs, scheme):
        yield "User", turn.message, "black"
        reply = strategy.sample_reply(turn)
        if turn.listing:  # With that reply, nothing is asked again.
            yield "Model", reply, BLUE
            return
        yield "Model", " ".join(reply.split()), BLUE
