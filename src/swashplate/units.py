"""Units as instruments spell them, and the factors between them."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from swashplate.errors import SwashplateError

STANDARD_GRAVITY = 9.80665


class Unit(NamedTuple):
    """What a unit measures, and its size in SI units (in rpm for a speed)."""

    quantity: str
    size: float


_G, _INCH = STANDARD_GRAVITY, 0.0254
_SIZES = {
    "acceleration": {
        **dict.fromkeys(("g", "gs", "g's", "g-s", "gn"), _G),
        "mg": _G / 1e3,
        "ug": _G / 1e6,
        "m/s2": 1.0,
        "cm/s2": 1e-2,
        "gal": 1e-2,
        "mm/s2": 1e-3,
        "um/s2": 1e-6,
        "in/s2": _INCH,
        "ft/s2": 12 * _INCH,
    },
    "velocity": {"m/s": 1.0, "cm/s": 1e-2, "mm/s": 1e-3, "um/s": 1e-6, "in/s": _INCH, "ips": _INCH},
    "displacement": {"m": 1.0, "mm": 1e-3, "um": 1e-6, "in": _INCH, "mil": _INCH / 1e3, "mils": _INCH / 1e3},
    "voltage": {"v": 1.0, "mv": 1e-3, "uv": 1e-6},
    "pressure": {"pa": 1.0, "kpa": 1e3, "mpa": 1e6, "mbar": 1e2, "bar": 1e5, "psi": 6894.757},
    "flow": {"m3/s": 1.0, "m3/h": 1 / 3600, "l/s": 1e-3, "l/min": 1e-3 / 60, "gpm": 3.785412e-3 / 60},
    "speed": {"rpm": 1.0, "1/min": 1.0, "r/min": 1.0, "rev/min": 1.0, "u/min": 1.0, "hz": 60.0, "rps": 60.0},
    "Celsius temperature": {"°c": 1.0, "degc": 1.0},  # apart, because no factor leads to Fahrenheit
    "Fahrenheit temperature": {"°f": 1.0, "degf": 1.0},
    "converter counts": {"count": 1.0, "counts": 1.0, "lsb": 1.0},
}
_UNITS = {name: Unit(quantity, size) for quantity, sizes in _SIZES.items() for name, size in sizes.items()}
_RESPELLINGS = (
    (r"[\s_,(]+(pk|peak|rms|dc|ac)\)?$|(?<=v)(dc|ac)$", ""),
    (r"[\s^*·()\[\]]", ""),
    ("μ|micro(?!n)", "u"),
    ("milli", "m"),
    (r"volts?", "v"),
    (r"met(er|re)s?", "m"),
    (r"inch(es)?", "in"),
    (r"sec(ond)?s?", "s"),
    (r"/s/s$|\.?s[-−]2$", "/s2"),
    (r"\.?s[-−]1$", "/s"),
)


@lru_cache(256)
def parse_unit(text: str | None) -> Unit | None:
    """Return None for a unit that is not known.

    >>> parse_unit("m/s²") == parse_unit("m s^-2") == Unit("acceleration", 1.0)
    True
    """
    name = unicodedata.normalize("NFKC", text or "").lower()
    for pattern, spelling in _RESPELLINGS:
        name = re.sub(pattern, spelling, name)
    return _UNITS.get(name)


def conversion(given: str | None, wanted: str | None) -> float | None:
    """The factor from one unit to another: 1 if either is unknown, None if they measure different things."""
    source, target = parse_unit(given), parse_unit(wanted)
    if not (source and target):
        return 1.0
    return source.size / target.size if source.quantity == target.quantity else None


def parse_sensitivity(text: str) -> tuple[float, str]:
    """Return a sensor's volts for each unit that it measures, and that unit.

    >>> parse_sensitivity("100 mV/g")
    (0.1, 'g')
    """
    if found := re.fullmatch(r"\s*(?![1-9]\d*,\d{3}\D)(\d*[.,]?\d+)\s*([^/\d]+)/\s*\(?(.+?)\)?\s*", text):
        number, output = float(found[1].replace(",", ".")), parse_unit(found[2])
        if number and output and output.quantity == "voltage" and parse_unit(found[3]):
            return number * output.size, found[3]
    raise SwashplateError(
        f"--sensitivity is '{text}'. Write it as on the data sheet, such as 100mV/g or 10.2mV/(m/s^2)."
    )
