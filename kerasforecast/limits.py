"""The largest inputs that are accepted. Check each before allocating anything of that size."""

from kerasforecast.errors import InputError

LIMITS = {
    "rows": 20_000_000,
    "columns": 2_000,
    "cells": 200_000_000,
    "horizon steps": 2_000,
    "look-back steps": 10_000,
    "wells": 20_000,
    "months": 1_800,
    "nodes": 2_000_000,
    "edges": 20_000_000,
}
LARGEST_READING = 1e28  # a sensor's value beyond this is corrupt


def check_limit(what: str, count: int, where: str = "The input") -> None:
    if count > LIMITS[what]:
        raise InputError(f"{where} has {count:,} {what}; the limit is {LIMITS[what]:,}.")
