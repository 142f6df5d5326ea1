"""The rules of the DSA Transparency Database's API, as of June 2026, for the fields that fnd can send."""

import re
from datetime import date


def one_of(prefix, names):
    return lambda value: value in [prefix + name for name in names.split()]


def list_of(rule):
    return lambda values: isinstance(values, list) and values and all(map(rule, values))


def text(longest, pattern=r"(?s).*\S.*"):
    return lambda value: isinstance(value, str) and len(value) <= longest and re.fullmatch(pattern, value)


def day(earliest):
    return lambda value: date.fromisoformat(value).isoformat() == value and earliest <= value <= "2038-01-01"


VISIBILITY = "REMOVED DISABLED DEMOTED AGE_RESTRICTED INTERACTION_RESTRICTED LABELLED"
CATEGORIES = """ANIMAL_WELFARE CONSUMER_INFORMATION CYBER_VIOLENCE CYBER_VIOLENCE_AGAINST_WOMEN
DATA_PROTECTION_AND_PRIVACY_VIOLATIONS ILLEGAL_OR_HARMFUL_SPEECH INTELLECTUAL_PROPERTY_INFRINGEMENTS
NEGATIVE_EFFECTS_ON_CIVIC_DISCOURSE_OR_ELECTIONS NOT_SPECIFIED_NOTICE OTHER_VIOLATION_TC PROTECTION_OF_MINORS
RISK_FOR_PUBLIC_SECURITY SCAMS_AND_FRAUD SELF_HARM UNSAFE_AND_PROHIBITED_PRODUCTS VIOLENCE"""
COUNTRIES = "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IS IT LI LT LU LV MT NL NO PL PT RO SE SI SK"

# Values that would call for further fields, such as CONTENT_TYPE_OTHER, are left out and so refused.
REQUIRED = {
    "puid": text(500, "[A-Za-z0-9_-]+"),
    "decision_visibility": list_of(one_of("DECISION_VISIBILITY_CONTENT_", VISIBILITY)),
    "decision_ground": one_of("DECISION_GROUND_", "INCOMPATIBLE_CONTENT"),
    "incompatible_content_ground": text(500),
    "incompatible_content_explanation": text(2000),
    "content_type": list_of(one_of("CONTENT_TYPE_", "APP AUDIO IMAGE PRODUCT SYNTHETIC_MEDIA TEXT VIDEO")),
    "category": one_of("STATEMENT_CATEGORY_", CATEGORIES),
    "content_date": day("2000-01-01"),
    "application_date": day("2020-01-01"),
    "decision_facts": text(5000),
    "source_type": one_of("SOURCE_", "ARTICLE_16 TRUSTED_FLAGGER TYPE_OTHER_NOTIFICATION VOLUNTARY"),
    "automated_detection": one_of("", "Yes No"),
    "automated_decision": one_of("AUTOMATED_DECISION_", "FULLY PARTIALLY NOT_AUTOMATED"),
    "territorial_scope": list_of(one_of("", COUNTRIES)),
}
OPTIONAL = {
    "category_specification": list_of(one_of("KEYWORD_", "MISINFORMATION_DISINFORMATION")),
    "decision_ground_reference_url": text(500, r"https?://\S+"),
}


def faults(statement):
    """The fields that are missing, unknown or invalid."""
    rules = REQUIRED | OPTIONAL
    invalid = {name for name, value in statement.items() if name not in rules or not rules[name](value)}
    return invalid | (REQUIRED.keys() - statement.keys())
