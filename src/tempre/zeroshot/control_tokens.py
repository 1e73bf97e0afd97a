"""Keeping a note's own `<|im_end|>` or `[INST]` from acting as a control token of a chat.

Servers fill in the chat template and then tokenize the whole, so they cannot tell a note's text
from the template's. Only a change to the text protects it on all of them. An API's tokenizer is
not known, so the tokens are told by their names. Placeholders such as `[NAME]` or `<DATE_TIME>`,
and HTML such as `<br>`, stay as they are.
"""

import re

_IN_ANGLES = (
    r"s|bos|eos|pad|unk|mask|sep|cls|sop|eop|turn|SYS|think|thinking|thought|reasoning"
    r"|(?:start|end|begin|beginning)_of_(?:turn|image|audio|text|sentence)|tools"
    r"|(?:tool|fim|arg|jupyter)_[a-z_]+|issue_(?:start|comment|closed)"
    r"|(?:unused|extra_id_|reserved_|SPECIAL_|dummy)\d+|[A-Z]{3}_TOKEN|\w+_soft_token"
    r"|repo_?name|filename|file_sep|gh_stars|empty_output|function_calls?"
    r"|__media\w*__|(?:seed|minimax|mm):\w+|think:\w+"
)
_IN_BRACKETS = (
    r"INST|SYSTEM_PROMPT|THINK|AVAILABLE_TOOLS|TOOL_[A-Z]+|CALL_ID|IMG(?:_[A-Z]+)?|[gs]?MASK"
    r"|control_\d+|img-\d+|multimodal"
)
_BAR = "[|\N{FULLWIDTH VERTICAL LINE}]"
_NAME = r"[^\s<>\d][^\s<>]{0,60}"
CONTROL_TOKEN = re.compile(
    rf"<{_BAR}{_NAME}>|<{_NAME}{_BAR}>|[\[〈]\|{_NAME}\|[\]〉]|◁/?think▷"
    rf"|</?(?:{_IN_ANGLES})>|\[/?(?:{_IN_BRACKETS})\]"
)
_FIRST_CHARACTER = re.compile(f"(?={CONTROL_TOKEN.pattern}).")


def as_text(text: str) -> str:
    """Put a space after the first character of each control token, as in `< |im_end|>`."""
    return _FIRST_CHARACTER.sub(r"\g<0> ", text)
