"""Time every strategy against the paper's method and the matrix rate, without any download.

    python benchmarks/gpu.py

On a GPU, the model has the shape of Llama 3 8B, with random weights in bfloat16. On a CPU it is
tiny, which shows only that the script runs. The tokenizer is trained on the note and the prompts,
so most words are one token. Each prompt gets an invented note of its own, of about 600 words.
tempre answers 300 of its pairs with its default settings. The paper's method, which computes the
whole conversation for each request, answers four, and its time is scaled to all.

Random weights never end a reply, so each generated one has the length that its prompt allows. They
may also repeat themselves more or less than a real model, which changes what speculative decoding
gains. `graph` and `axis` get no usable line and ask again, so their rows show only the speed of
writing one long reply. Their pairs per second would mean nothing, and are left out.
"""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import transformers
from methods import Method, Setup, started
from speed import Entrant, take_turns
from tokenizers import ByteLevelBPETokenizer
from work import least, multiply_rate

from tempre.config import Model, Prompt
from tempre.util import bundle
from tempre.zeroshot.check.speed import case_with_pairs

PROMPTS = [
    *(Prompt(strategy=each, answers="score") for each in ("cot", "batchqa", "choice", "compact")),
    Prompt(strategy="cot", max_new_tokens=8),
    Prompt(strategy="batchqa", max_new_tokens=24),
    Prompt(strategy="choice", max_new_tokens=4),
    *(Prompt(strategy=each, max_new_tokens=64) for each in ("graph", "axis")),
]
LLAMA_8B = {"hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32}
LLAMA_8B |= {"num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 128256}
TINY = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
TINY |= {"num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": 4096}
TEMPLATE = (
    "{% for m in messages %}<turn>{{ m.role }}\n{{ m.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<turn>assistant\n{% endif %}"
)
HEADER = "| prompt | seconds | pairs/s | lead over the paper's method | share of the rate | GiB |"


def save_without_weights(shape: dict[str, int], folder: Path) -> None:
    texts = [case_with_pairs(0, 12, 0)[0].text, "user assistant Yes No yes no A B C D E F"]
    texts += [file.read_text() for file in bundle.PROMPTS.glob("*.*")]
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(
        texts, TINY["vocab_size"], 1, show_progress=False, special_tokens=["</s>", "<turn>"]
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=pieces._tokenizer, eos_token="</s>", chat_template=TEMPLATE
    ).save_pretrained(folder)
    transformers.AutoConfig.for_model(
        "llama", **shape, max_position_embeddings=8192, bos_token_id=None, eos_token_id=0
    ).save_pretrained(folder)


def time_prompt(
    number: int, pairs: int, methods: dict[str, Method], setup: Setup, rate: float
) -> list[str]:
    prompt, (note, asked) = PROMPTS[number], case_with_pairs(number, 3, pairs)
    if prompt.traits.is_whole_note:
        ours, theirs = (method(prompt, note, asked[:100]) for method in methods.values())
        seconds, plain_seconds, peak, speed = ours.seconds, theirs.seconds, ours.peak, ""
        needed = least(ours.replies, setup.tokenizer(), setup.config())
    else:
        entrants = {"tempre": Entrant(setup), "authors": Entrant(setup, 4)}
        totals, needed = take_turns(prompt, [(note, asked)], methods, entrants)
        seconds, plain_seconds = (total.seconds for total in totals.values())
        peak, speed = totals["tempre"].peak, f"{pairs / seconds:.3g}"
    return [
        f"{prompt.strategy}, {prompt.answers}",
        f"{seconds:.2f}",
        speed,
        f"{plain_seconds / seconds:.1f}×",
        f"{needed.operations / seconds / rate:.1%}",
        f"{(peak or 0) / 2**30:.1f}",
    ]


def main() -> None:
    on_gpu = torch.cuda.is_available()
    with TemporaryDirectory() as folder, ExitStack() as stack:
        save_without_weights(LLAMA_8B if on_gpu else TINY, Path(folder))
        model = Model(id=folder, dtype="float32", device_map="cpu")
        if on_gpu:
            model = Model(id=folder, dtype="bfloat16", device_map="cuda")
        setup = Setup(model, threads=2, is_random=True)
        rate = multiply_rate(model, setup.threads)
        device = torch.cuda.get_device_name() if on_gpu else "A tiny model on the CPU"
        print(f"{device}, torch {torch.__version__}, transformers {transformers.__version__}.")
        print(f"Matrix products: {rate / 1e12:.3g} TFLOP/s.\n\n{HEADER}\n" + "|---" * 6 + "|")
        names = "tempre", "authors"
        methods = {name: stack.enter_context(started(name, setup)) for name in names}
        for number in range(len(PROMPTS)):
            cells = time_prompt(number, 300 if on_gpu else 8, methods, setup, rate)
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
