"""The words around a written date, in each language. dateparser knows those of the date itself."""

from typing import NamedTuple


class DateWords(NamedTuple):
    """One language's words around a date, grouped by what they mean for it."""

    neutral: str
    """Words that leave a date as it is."""
    part: str
    """Words that name a part of a date, such as `early`."""
    since: str
    until: str
    approximate: str
    """Words that make a date approximate, so that it is not used."""
    joining: str
    """Words between the two dates of a range."""
    clock: str
    """Words after which a number such as 2000 is a time of day."""

    def role(self, word: str) -> str | None:
        """Return the name of the first field that lists the word."""
        return next((name for name, own in self._asdict().items() if word in own.split()), None)


DATE_WORDS = {
    "English": DateWords(
        neutral="a in on the of year month during",
        part="early late mid middle beginning start end sometime spring summer autumn fall "
        "morning afternoon evening",
        since="since from after following between starting onward onwards",
        until="until till before by to through",
        approximate="about around approximately approx circa ca roughly near within",
        joining="to and until till through",
        clock="at",
    ),
    "French": DateWords(
        neutral="en le la l de d du à au an année mois courant",
        part="début fin mi milieu printemps été automne matin soir",
        since="depuis dès après partir entre",
        until="jusqu jusque avant",
        approximate="vers environ autour",
        joining="à au et",
        clock="",
    ),
    "Italian": DateWords(
        neutral="il l lo in nel nell di del dell a ad al all anno mese data",
        part="inizio inizi fine metà primavera estate autunno mattina sera",
        since="da dal dall dopo tra fra",
        until="fino sino prima entro",
        approximate="circa intorno attorno verso",
        joining="a al e",
        clock="alle ore",
    ),
    "Spanish": DateWords(
        neutral="en el la de del a al año mes día durante",
        part="principios comienzos inicios mediados finales fines primavera verano otoño",
        since="desde después tras partir entre",
        until="hasta antes",
        approximate="hacia aproximadamente alrededor torno sobre cerca",
        joining="a al y hasta",
        clock="las",
    ),
    "Basque": DateWords(
        neutral="urtean urteko baino",
        part="hasieran erdialdean amaieran bukaeran udaberrian udan udazkenean",
        since="tik geroztik ondoren ostean aurrera",
        until="arte aurretik lehen",
        approximate="inguru inguruan aldera",
        joining="eta",
        clock="",
    ),
}

UNITS = (
    "mg g kg mcg ug μg ng pg ml l dl cc iu ui u units unités unità unidades mmol meq kcal cal gy "
    "cgy mm cm m cells copies h hr hrs hours heures ore horas min minutes days jours giorni días"
)
"""The units of measurement. A number before one of them is an amount, and not a year."""
NEAR_DAYS = "tonight today tomorrow yesterday"
"""Words for nearby days. A number before one of them is a time of day."""
PERIODS = "year month an année mois anno mese año mes día"
"""Words for periods, which shift the date that is named when `after` or `before` follows."""
PRESENT = "present|the present|date|now|today|nos jours|aujourd|oggi|hoy|la actualidad|la fecha"
"""What ends a range that is still open."""
