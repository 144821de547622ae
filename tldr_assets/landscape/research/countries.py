"""Countries by ISO code: their names, details and outlines, from the `countryinfo` package and the World Bank."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import polars as pl

from tldr_assets.tables.works import COUNTRIES, COUNTRY_INDICATORS

POPULATION = "SP.POP.TOTL"

# At the end of an address, these are as often parts of the United States.
_AMBIGUOUS = {"georgia", "jersey"}
# Current or usual names that the package lacks.
_NAMES = {"CZ": "Czechia", "MK": "North Macedonia", "SZ": "Eswatini", "TR": "Türkiye", "XK": "Kosovo"}
_IN_ADDRESSES = {"usa": "US", "uk": "GB", "england": "GB", "scotland": "GB", "wales": "GB", "pr china": "CN"}


@cache
def atlas() -> dict[str, dict[str, Any]]:
    """The package's record of each code. Where it has two, the fuller."""
    from countryinfo import CountryInfo

    records: list[Any] = sorted(CountryInfo.all().values(), key=lambda record: (len(str(record)), record["name"]))
    return {code: record for record in records if (code := record.get("ISO", {}).get("alpha2"))}


class CountryNames:
    """Finds the ISO alpha-2 code of a code, a name or an address."""

    def __init__(self, own: Mapping[str, str]) -> None:
        spelled = {
            _plain(name): code
            for code, record in sorted(atlas().items())
            for name in (*record.get("altSpellings", ()), record["ISO"].get("alpha3") or "", record["name"])
        }
        # Short forms are left to `code`: "Palo Alto, CA" is not in Canada.
        self._in_addresses = {name: code for name, code in spelled.items() if len(name) > 3 and name not in _AMBIGUOUS}
        self._in_addresses |= _IN_ADDRESSES | {_plain(name): code for code, name in _NAMES.items()}
        self._in_addresses |= {_plain(name): code for name, code in own.items()}
        self._any = spelled | {code.casefold(): code for code in atlas()} | self._in_addresses

    def code(self, given: str) -> str | None:
        """Two letters that the atlas lacks, as it does XK, are taken at their word."""
        plain = _plain(given)
        return self._any.get(plain, plain.upper() if re.fullmatch("[a-z]{2}", plain) else None) if plain else None

    def of_address(self, address: str) -> str | None:
        """Only its last part can be a country: the Georgia Widget Institute is wherever its address ends."""
        return self._in_addresses.get(_plain(address.rstrip(" .,;").rpartition(",")[2]))


def describe_countries(
    codes: pl.Series, details: pl.DataFrame, values: pl.DataFrame, own_names: Mapping[str, str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rows of `countries` and `country_indicators`. Aggregates, such as the euro area, are left out."""
    names = _NAMES | {code: name for name, code in own_names.items()}
    from_bank = {row["country"]: row for row in details.iter_rows(named=True)}
    rows = []
    for code in sorted({*atlas(), *from_bank, *codes.drop_nulls().unique()}):
        known, bank = atlas().get(code, {}), from_bank.get(code, {})
        latitude, longitude = known.get("latlng") or (bank.get("latitude"), bank.get("longitude"))
        rows.append(
            {
                "country": code,
                "iso3": known.get("ISO", {}).get("alpha3") or bank.get("iso3"),
                "name": names.get(code) or known.get("name") or bank.get("name") or code,
                "continent": known.get("region") or None,
                "region": bank.get("region"),
                "income_level": bank.get("income_level"),
                "capital": bank.get("capital") or _first(known.get("capital")),
                "latitude": latitude,
                "longitude": longitude,
            }
        )
    countries = pl.DataFrame(rows, COUNTRIES.schema).drop("population")
    values = values.join(countries, on="country", how="semi").drop_nulls("value")
    people = values.filter(indicator=POPULATION).group_by("country").agg(population=pl.col("value").max_by("year"))
    return COUNTRIES.typed(countries.join(people, on="country", how="left")), COUNTRY_INDICATORS.typed(values)


def _first(given: str | list[str] | None) -> str | None:
    return next(iter(given), None) if isinstance(given, list) else given or None


def _plain(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d]+", name.casefold().replace(".", ""))).removeprefix("the ")
