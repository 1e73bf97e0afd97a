"""A prompt on an invented sentence: Kougia's Figure 4."""

from textwrap import wrap

from matplotlib.figure import Figure

from tempre.config import Prompt
from tempre.report.figures import BLUE, GREY
from tempre.zeroshot.material import sample_turns
from tempre.zeroshot.strategies import Material, make_strategy

WIDTH, LINE = 100, 0.17


def draw_prompt(name: str, prompt: Prompt, template: str | None) -> Figure:
    """Without its examples, which quote notes."""
    material = Material(template)
    strategy = make_strategy(prompt, material)
    reply = strategy.bare_reply(strategy.choices[0])
    hidden = f"[Not shown: its examples, {prompt.examples} in all]"
    messages = [("", hidden, GREY)] if prompt.examples else []
    for turn in sample_turns(prompt, material):
        messages += [("User", turn.message, "black"), ("Model", " ".join(reply.split()), BLUE)]
    rows = [
        ("" if number else who, line, colour)
        for who, text, colour in messages
        for number, line in enumerate(w for p in text.split("\n") for w in wrap(p, WIDTH) or [""])
    ]
    figure = Figure(figsize=(8.5, 0.45 + LINE * len(rows)))
    axes = figure.add_subplot(ylim=(len(rows), 0))
    axes.set_axis_off()
    axes.set_title(name, loc="left", color=GREY)
    for row, (who, line, colour) in enumerate(rows):
        axes.text(0, row + 0.8, f"{who:7}{line}", color=colour, family="monospace", size=8.5)
    return figure
