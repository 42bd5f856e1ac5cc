"""What a heading says of its column: the fluid, whether a volume, a rate or a running total, and the unit."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from kerasforecast.wells.data import CALENDAR_RATE, CUMULATIVE, STREAM_RATE, VOLUME

RATE = "rate"  # by calendar day or by day on stream: the heading does not say
FLUIDS = ("oil", "water", "gas", "injection")

# An Eclipse summary vector: W for well, the fluid, P or I for produced or injected, R or T for rate or total.
VECTOR = re.compile(r"W([OWGL])([PI])([RT])H?", re.IGNORECASE)
_LETTERS = {"o": "oil", "w": "water", "g": "gas", "l": "liquid"}
_SHORT = {
    "crude": "oil",
    "wat": "water",
    "wtr": "water",
    "winj": "water injection",
    "wi": "water injection",
    "gi": "gas injection",
    "uptime": "on stream",
    "runtime": "on stream",
    **dict.fromkeys(["bpd", "bd", "kbd", "kbpd", "mbd", "mbpd"], "bbl rate"),
    "bwipd": "water injection bbl rate",
    "cd": "calendar day",
    "pd": "stream day",
    "sd": "stream day",
    **dict.fromkeys(["inj", "injected", "injecting"], "injection"),
    **dict.fromkeys(["cal", "calndr"], "calendar"),
    **dict.fromkeys(["prod", "prd", "production", "produced"], "produced"),
    **dict.fromkeys(["producing", "prdcg", "operating", "flowing", "online"], "stream"),
    **dict.fromkeys(["cum", "cumul", "cuml", "acc", "accumulated", "ytd", "ltd", "todate"], "cumulative"),
    **dict.fromkeys(["vol", "volumes"], "volume"),
    **dict.fromkeys(["monthly", "mon", "mo"], "month"),
    **dict.fromkeys(["days", "d"], "day"),
    **dict.fromkeys(["hours", "hrs", "hr", "h"], "hour"),
    **dict.fromkeys(["yr", "annum"], "year"),
    **dict.fromkeys(["daily", "dly", "rates"], "rate"),
    **{f"b{letter}pd": f"{fluid} bbl rate" for letter, fluid in _LETTERS.items()},
    **{f"{letter}rat": f"{fluid} rate" for letter, fluid in _LETTERS.items()},
    **{f"cd{letter}r": f"{fluid} calendar day rate" for letter, fluid in _LETTERS.items()},
    **{f"pd{letter}r": f"{fluid} stream day rate" for letter, fluid in _LETTERS.items()},
}
_FILLERS = (
    "on of per flow well bore net gross total allocated alloc actual reported metered avg average mean sc"
)
_WORDS = {word: word for word in " ".join([*_SHORT.values(), _FILLERS, "steam"]).split()} | _SHORT
_UNIT = re.compile(
    r"(?i)(?<![a-z])((?:mill?|bill?|thousand|million|e[369]|10\^?[369])[ _]?)?"
    r"([km]{0,2}(?:s?m3|bbls?|barrels|stb|s?cf)|tonnes|tons|(?<=\()t(?=[/)]))(p?d)?(?![a-z])"
)
_NO_VOLUME = re.compile(r"(?i)[%$€£]|price|cut|ratio\b|frac|dens|api|press|temp|/\s*m*(s?m3|bbl|stb|s?cf)")
_BRACKETS = re.compile(r"[(\[].*")


@dataclass(frozen=True)
class Heading:
    part: str | None = None  # one of FLUIDS, or "days_on"
    kind: str | None = None  # VOLUME, CUMULATIVE or one of the rates, if it says
    unit: str | None = None  # of the volume, also where the column holds rates; or "hour" or "day"
    to_daily: float = 1.0  # what turns its rate into one a day
    simulator: bool = False
    weak: bool = False  # "WI" and "Days" are other things as often, so their values must bear them out

    @property
    def is_rate(self) -> bool:
        return self.kind in (RATE, CALENDAR_RATE, STREAM_RATE)


@lru_cache(maxsize=8192)
def read_heading(heading: str) -> Heading:
    text = unicodedata.normalize("NFKC", heading)
    if vector := VECTOR.fullmatch(_BRACKETS.sub("", text).strip()):
        fluid, way, total = vector[1].lower(), vector[2].upper(), vector[3].upper() == "T"
        part = _fluid({_LETTERS[fluid], "injection" if way == "I" else ""})
        return Heading(part, CUMULATIVE if total else CALENDAR_RATE, _unit(text), simulator=True)
    words, outside = _words(text), _words(_BRACKETS.sub("", text))
    if None not in outside and _is_time_on_stream({*words}) and not _NO_VOLUME.search(text):
        unit = next((unit for unit in ("hour", "day") if unit in words), None)
        return Heading(
            "days_on",
            unit=unit,
            weak=not {"on", "stream", "produced"} & {*words} or (not unit and "time" in text.casefold()),
        )
    said = " ".join(word or "?" for word in words)
    part = None if None in outside or _NO_VOLUME.search(text) else _fluid(set(said.split()), set(outside))
    to_daily = 24.0 if "per hour" in said else 1 / 365.25 if "per year" in said else 1.0
    weak = _BRACKETS.sub("", text).strip().casefold() == "wi" and not _unit(text)
    return Heading(part, _kind(said), _unit(text), to_daily, weak=weak)


def speaks_of_rates(title: str) -> bool:
    said = " ".join(word or "?" for word in _words(title))
    return bool(re.search("bbl per day|(bbl|oil|produced|injection) rate", said))


def is_uptime_share(heading: str) -> bool:
    """Such as 'Uptime (%)'. Its values tell whether it is one."""
    return bool(re.search(r"(?i)up.?time|on.?stream|run.?time|(?<![a-z])wef(f|ac)", heading))


def is_plain(text: str) -> bool:
    """Whether it is made of units and the usual words of headings, and so is no well's name."""
    return bool(VECTOR.fullmatch(text)) or None not in _words(text)


def _words(text: str) -> list[str | None]:
    """In their standard spelling. A unit of volume counts as "bbl", and an unknown word is None."""
    text = _UNIT.sub(lambda unit: " bbl per day " if unit[3] else " bbl ", _spaced(text))
    text = re.sub(r"(?i)to[ _]date", "todate", text).replace("/", " per ").casefold()
    return [word for piece in re.findall(r"[^\W_]+", text) for word in _split(piece[:60]) or [None]]


def _spaced(text: str) -> str:
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text)


@lru_cache(maxsize=8192)
def _split(piece: str) -> tuple[str | None, ...]:
    """The words of 'oilprodm3', or none if it is not made of known ones."""
    if piece in _WORDS or _UNIT.fullmatch(piece):
        return tuple(_WORDS.get(piece, "bbl").split())
    for cut in range(len(piece) - 2, 1, -1):
        if piece[:cut] in _WORDS and (rest := _split(piece[cut:])):
            return (*_WORDS[piece[:cut]].split(), *rest)
    return ()


def _unit(text: str) -> str | None:
    if unit := _UNIT.search(_spaced(text)):
        scale = re.sub(r"^10\^?", "e", (unit[1] or "").strip(" _"))
        return f"{scale} {unit[2]}".strip()
    barrels = re.search(r"(?i)(?<![a-z])([km]?)b([owl]?i?p)?d(?![a-z])", text)
    return barrels and f"{barrels[1]}bbl"


def _is_time_on_stream(words: set[str | None]) -> bool:
    if words & {*_LETTERS.values(), "bbl", "rate", "cumulative", "calendar", "volume", "year"}:
        return False
    return not {"injection", "per"} <= words and bool(words & {"hour", "day"} or {"on", "stream"} <= words)


def _fluid(words: set[str], outside: set[str | None] | None = None) -> str | None:
    fluids = words & {*_LETTERS.values()}
    if outside is not None and not outside & {*fluids, "injection"}:
        return None
    if "injection" in words:
        return "injection" if fluids <= {"water"} else None
    return next(iter(fluids)) if len(fluids) == 1 and fluids != {"liquid"} else None


def _kind(said: str) -> str | None:
    words = said.split()
    if "cumulative" in words:
        return CUMULATIVE
    if "per month" in said:
        return VOLUME
    if {"rate", "day"} & {*words} or re.search("per (hour|year)", said):
        if "calendar" in words:
            return CALENDAR_RATE
        return STREAM_RATE if re.search("stream|produced day|day on", said) else RATE
    return VOLUME if {"volume", "month"} & {*words} else None
