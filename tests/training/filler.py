"""Phrases that vary toy posts without telling their label."""

FILLER = [
    "today",
    "again",
    "in town",
    "this week",
    "near the river",
    "after lunch",
    "at the market",
    "as usual",
]
