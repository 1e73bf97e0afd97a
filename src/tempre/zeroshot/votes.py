"""One answer to each question, from the samples of a pair."""

from collections import Counter
from collections.abc import Mapping, Sequence

from tempre.zeroshot.reply_reading import Read
from tempre.zeroshot.yes_no_answers import Answer

VOTES = (Answer.YES, Answer.NO, Answer.UNCERTAIN)


def vote(
    samples: Sequence[Mapping[str, Read]], is_choice: bool, offers_vague: bool = False
) -> dict[str, Read]:
    """The commonest answer, and the share of all samples that said Yes.

    A sample that is unparsed or failed has no vote. In a tie the earliest sample decides, which
    is a draw among the tied answers that favours no relation.
    """
    names = dict.fromkeys(name for sample in samples for name in sample)
    said = {name: [each[name].answer for each in samples if name in each] for name in names}
    answers = {name: _commonest(own) for name, own in said.items()}
    chosen = [name for each in samples for name in each if each[name].answer is Answer.YES]
    if is_choice and chosen:
        # The winner of five needs no majority.
        ((winner, votes),) = Counter(chosen).most_common(1)
        answers = {name: Answer.YES if name == winner else Answer.NO for name in names}
        if offers_vague and said[winner].count(Answer.UNCERTAIN) > votes:
            answers = dict.fromkeys(names, Answer.UNCERTAIN)
    return {
        name: Read(answer, said[name].count(Answer.YES) / len(samples) if answer in VOTES else None)
        for name, answer in answers.items()
    }


def _commonest(answers: Sequence[Answer]) -> Answer:
    votes = Counter(answer for answer in answers if answer in VOTES)
    return votes.most_common(1)[0][0] if votes else Answer.UNPARSED
