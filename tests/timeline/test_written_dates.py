"""Which words are read as dates, and the readings beside the values that E3C's annotators gave."""

import random
import re
from collections import Counter
from datetime import date, timedelta

import pytest
from standins import marked

from tempre.config import Dataset
from tempre.core.languages import LANGUAGE_CODES
from tempre.corpora import read_corpus
from tempre.corpora.common.safe_xml import read_xml
from tempre.corpora.e3c import XMI_ID, layer
from tempre.timeline.written_dates import WrittenDate, read_dates

DAY = "2021-03-03 2021-03-03"
MONTH = "2020-03-01 2020-03-31"
YEAR = "2015-01-01 2015-12-31"

READ = {
    "English": {
        f"{DAY} whole": "{3 March 2021}|{March 3rd, 2021}|{on the 3 rd of March 2021}|{2021-03-03}"
        "|{Wednesday, Mar. 3, 2021}|{3/3/2021}|{03-Mar-2021}|{3  MARCH\xa02021}|{03.03.2021} h",
        f"{DAY} part": "{3 March 2021 at 14:30}|{2021-03-03T10:00}|{the morning of 3 March 2021}",
        f"{MONTH} whole": "{March 2020}|{03/2020}|{2020-03}|the end of {March 2020}",
        f"{MONTH} part": "{late March, 2020}|{mid-March 2020}",
        f"{MONTH} until": "{before March 2020}|prior to {March 2020}|until the end of {March 2020}"
        "|between January and {March 2020}|Feb–{March 2020}",
        f"{DAY} until": "1–{3 March 2021}",
        f"{YEAR} whole": "{2015}|{in 2015}|{a 2015} scan|({2015})|{the year of 2015}"
        "|In {2015} G-CSF|to\n{2015}|Appendectomy - {2015}|CT and {2015}",
        f"{YEAR} since": "{since 2015}|Since {2015}, a|{from 2015 onwards}|after {2015}"
        "|{2015}-2016|{2015} to May 2016|{2015}-present|{2015} to date|{2015} onwards",
        f"{YEAR} until": "between 2011 and {2015}|2011–{2015}|2011-{2015}",
        "2010-01-01 2012-12-31 whole": "{2010-2012}|{2010 – 2012}|{between 2010 and 2012}",
        "2010-05-01 2012-02-29 whole": "{from May 2010 to February 2012}|{May 2010-Feb 2012}",
        "2021-04-13 2021-04-13 whole": "{13/04/2021}|{04/13/2021}|{2021/04/13}",
        "2021-03-04 2021-03-04 whole": "{2021-03-04}",
        "2021-03-04 2021-04-03 part": "{03/04/2021}|{4.3.2021}",
    },
    "French": {
        f"{DAY} whole": "{le 3 mars 2021}|{mercredi 3 mars 2021}",
        "2021-08-01 2021-08-01 whole": "{1er août 2021}|{1er aout 2021}",
        f"{MONTH} until": "jusqu’en {mars 2020}|jusqu'à {mars 2020}|{jusqu'à mars 2020}",
        f"{YEAR} whole": "En {2015} l'examen|{l'année 2015}",
        f"{YEAR} since": "{depuis 2015}|à partir de {2015}|de {2015} à nos jours",
        "2021-03-04 2021-04-03 part": "{03/04/2021}",
    },
    "Italian": {
        f"{DAY} whole": "{il 3 marzo 2021}",
        f"{MONTH} whole": "{nel marzo del 2020}",
        f"{YEAR} since": "dal {2015}",
        f"{YEAR} until": "fino al {2015}",
    },
    "Spanish": {
        f"{DAY} whole": "{el 3 de marzo de 2021}",
        f"{MONTH} part": "{a finales de marzo del 2020}",
        f"{YEAR} whole": "{el año 2015}",
        f"{YEAR} since": "desde el año {2015}",
    },
    "Basque": {
        f"{DAY} whole": "{2021eko martxoaren 3an}|{2021/03/03}",
        f"{MONTH} whole": "{2020ko martxoan}",
        "2020-04-01 2020-04-30 whole": "{2020ko apirilean}",
        f"{YEAR} whole": "{2015ean}|{2015. urtean}",
        f"{YEAR} since": "{2015etik}",
        f"{YEAR} until": "{2015} arte|{2015era arte}",
    },
}

NOT_READ = {
    "English": "{2000 mg}|{2000} mg|{2000}mg|{2000}/μL|{2000-2050} ml|{2000 h}|at {1930}|{at 2000}"
    "|[2015]|{120/80}|{3/4/21}|{March 21}|{3 March}|{May}|{3 March 21}|{2010-12}|{2009/10}"
    "|{two weeks}|{2000 days}|{45 years old}|{age 20}|{today}|{yesterday}|{3 years ago}|{Monday}"
    "|{Monday 2015}|{3 2015}|{31 February 2021}|{00/03/2021}|{13/13/2021}|{the 1990s}|{1990}s"
    "|{about 2015}|around {May 2010}|~{2015}|{winter 2015}|{two weeks after 3 March 2021}"
    "|{January and June 2002}|{May/June 2002}|{January to July 2013}|{3-5 March 2021}|{1200}"
    "|{2012-2010}|12/{2015}|{2010}-12|{20210304}|{2015 BC}|{20:15}"
    "|{ }|{²⁰¹⁵}|{day 3 2021}|{Monday 3, 2021}|within a year of {March 2020}"
    "|given @ {2000}|Time: {1945}|shift {1900}-0700|on 3/4 {1930}|NPO after {2000} tonight"
    "|from {1900} to 2000 hours|{the year before 2015}|{a year after March 2015}"
    "|{the morning after 3 March 2021}",
    "French": "{mar 2020}|{15 mar 2021}|{3 March 2021}|vers {2015}|{2000} UI|{hier}",
    "Italian": "{2000} mg|{3 marzo}|intorno al {2015}",
    "Spanish": "{hace 2 años}|a las {2000}",
    "Basque": "{martxoaren 3an}|{2015} inguruan",
}


def read(text, language="English"):
    return read_dates(marked("a", text), language).get("m0")


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (language, text, expected)
        for language, cases in READ.items()
        for expected, texts in cases.items()
        for text in texts.split("|")
    ],
)
def test_a_written_date_is_read(language, text, expected):
    assert " ".join(map(str, read(text, language) or ())) == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [(language, text) for language, texts in NOT_READ.items() for text in texts.split("|")],
)
def test_nothing_is_guessed(language, text):
    assert read(text, language) is None


def test_any_day_is_read_back_or_lies_within_its_two_readings():
    rng = random.Random(0)
    for _ in range(100):
        day = date(1900, 1, 1) + timedelta(rng.randrange(73_000))
        for form in ("%d %B %Y", "%a, %b %d, %Y", "%Y-%m-%d"):
            assert read(f"{{{day:{form}}}}") == WrittenDate(day, day)
        for form in ("%d/%m/%Y", "%m.%d.%Y"):
            first, last, extent = read(f"{{{day:{form}}}}")
            assert day in (first, last)
            assert (extent == "whole") == (first == last) == (day.day > 12 or day.day == day.month)


def test_any_words_give_no_date_or_one_in_a_year_that_they_state():
    rng = random.Random(0)
    words = ["2015", "1999", "3", "31", "00", "03/04", "-", "/", "of", "to", "since", "ago", "٣"]
    words += ["March", "mars", "marzo", "martxoaren", "Monday", "today", "10:30", "mg", "."]
    found = 0
    for _ in range(3000):
        text = rng.choice([" ", " ", ""]).join(rng.choices(words, k=rng.randint(1, 4)))
        if written := read(f"{{{text}}}", rng.choice([*LANGUAGE_CODES])):
            found += 1
            assert written.first <= written.last
            assert str(written.first.year) in text and str(written.last.year) in text
    assert found > 100


@pytest.mark.parametrize("language", LANGUAGE_CODES)
def test_the_readings_agree_with_the_values_of_e3c(e3c, language):
    if not (folder := e3c / layer(language)).is_dir():
        pytest.skip(f"this copy of E3C has no {language}")
    counts = Counter()
    for note in read_corpus(Dataset(format="e3c", language=language), e3c).documents:
        times = read_xml(folder / f"{note.id}.xml").findall("{*}TIMEX3")
        values = {each.get(XMI_ID): each.get("value", "") for each in times}
        dates = read_dates(note, language)
        for mention in (each for each in note.mentions if each.kind == "time"):
            if written := dates.get(mention.id):
                first, last = (str(day).split("-") for day in written[:2])
                stated = "-".join(a for a, b in zip(first, last, strict=True) if a == b)
                is_right = stated == re.sub("-(__|XX)", "", values[mention.id])
                counts["right" if is_right else "wrong"] += 1
            else:
                has_year = re.search(r"(19|20)\d\d", note.surface(mention))
                counts["missed" if has_year else "without a year"] += 1
    if language == "English":
        assert counts == {"right": 23, "without a year": 357}
    assert counts["wrong"] <= counts["right"] / 20
