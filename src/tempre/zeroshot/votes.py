"""One answer to each question, from the samples of a pair."""

from collections import Counter
from collections.abc import Mapping, Sequence

from tempre.zeroshot.reply_reading import Read
from tempre.zeroshot.yes_no_answers import Answer

VOTES = (Answer.YES, Answer.NO, Answer.UNCERTAIN)


def vote(
    samples: Sequence[Mapping[str, Read]], is_choice: bool, offers_vague: bool = False
) -> dict[str, Read]:
    """Return the most frequent answer to each question, with the share of samples that said Yes.

    A sample that is unparsed or failed has no vote. In a tie the earliest sample decides, which is
    a draw among the tied answers that favours no relation.
    """
    said: dict[str, list[Answer]] = {}
    chosen = []
    for sample in samples:
        for name, read in sample.items():
            said.setdefault(name, []).append(read.answer)
            if read.answer is Answer.YES:
                chosen.append(name)
    answers = {name: _commonest(said[name]) for name in said}
    if is_choice and chosen:
        # The winner of five needs no majority.
        ((winner, votes),) = Counter(chosen).most_common(1)
        answers = {name: Answer.YES if name == winner else Answer.NO for name in said}
        if offers_vague and said[winner].count(Answer.UNCERTAIN) > votes:
            answers = dict.fromkeys(said, Answer.UNCERTAIN)
    return {
        name: Read(answer, said[name].count(Answer.YES) / len(samples) if answer in VOTES else None)
        for name, answer in answers.items()
    }


def _commonest(answers: Sequence[Answer]) -> Answer:
    """Return the most frequent answer that can be read, or `unparsed` if there is none."""
    votes = Counter(answer for answer in answers if answer in VOTES)
    return votes.most_common(1)[0][0] if votes else Answer.UNPARSED
