import gzip
import json
from datetime import UTC, datetime

import pytest

from fnd.errors import InputError
from fnd.evidence.claim import Claim
from fnd.evidence.claim_fields import claim_from_review, claim_from_row, is_published_on
from fnd.evidence.claim_files import read_claims
from tests.saved_files import reading


def review(number=0, **changes):
    return {
        "@type": "ClaimReview",
        "@id": "https://checks.example/#review",
        "url": "https://www.checks.example/owls",
        "datePublished": "2026-03-04",
        "author": {"@type": "Organization", "name": "Checks"},
        "claimReviewed": f"Owls ate {number} ballots.",
        "reviewRating": {"ratingValue": 1, "alternateName": "Pants on Fire"},
    } | changes


def feed(reviews):
    items = [{"@type": "DataFeedItem", "item": [each]} for each in reviews]
    return {"@type": "DataFeed", "dataFeedElement": [*items, {"@type": "DataFeedItem", "item": None}]}


read = reading(read_claims, "claims")


def test_a_review_becomes_a_claim_with_a_lasting_id():
    assert claim_from_review(review(name="Owls &amp; ballots")) == Claim(
        id="db07e5d247187b35",
        text="Owls ate 0 ballots.",
        title="Owls & ballots",
        rating="false",
        rated_as="Pants on Fire",
        url="https://www.checks.example/owls",
        publisher="Checks",
        reviewed_at=datetime(2026, 3, 4, tzinfo=UTC),
    )


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "wrap",
    [
        list,
        feed,
        lambda reviews: {"@context": "https://schema.org", "@graph": [{"@type": "WebPage"}, *reviews]},
        lambda reviews: [{"@graph": reviews}],
        lambda reviews: {"@type": "NewsArticle", "review": reviews},
    ],
)
def test_reviews_are_found_in_any_wrapping(read, wrap, indent):
    reviews = [review(1), review(2)]
    assert read(json.dumps(wrap(reviews), indent=indent)) == [claim_from_review(each) for each in reviews]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_feed_may_be_larger_than_a_record(read, indent):
    reviews = [review(number, description="x" * 5000) for number in range(300)]
    claims = read(gzip.compress(json.dumps(feed(reviews), indent=indent).encode()))
    assert [claim.text for claim in claims] == [each["claimReviewed"] for each in reviews]


@pytest.mark.parametrize(
    "rating",
    [{"ratingValue": 1}, {"alternateName": 1}, {"ratingValue": "False"}, None, [], ["True", "False"]],
)
def test_only_words_that_agree_settle_a_rating(rating):
    assert claim_from_review(review(reviewRating=rating)).rating == "unknown"


def test_a_table_needs_only_claims(read):
    first, second = read("ID;Claim;Rating;URL\n7;Owls vote;Half true;javascript:alert(1)\n;Cats\0 vote;;\n")
    assert first == Claim("7", "Owls vote", rating="misleading", rated_as="Half true")
    assert (second.text, second.rating, len(second.id)) == ("Cats\ufffd vote", "unknown", 16)


def test_bad_rows_are_named_and_the_rest_go_on(read):
    rows = [
        {"id": 1, "claim": "Owls vote", "rating": False},
        {"id": 1, "claim": "Owls vote", "rating": True},
        {"title": "No claim"},
        review(claimReviewed=None),
        {"claim": ["Owls"]},
        {"claim": "x" * 10_001},
        {"claim": "Owls", "id": "x" * 513},
        5,
        {"id": 2, "claim": "Cats vote"},
    ]
    first, *bad, last = read("\n".join(map(json.dumps, rows)))
    assert (first.rating, last.id) == ("false", "2")
    assert [each.row for each in bad] == [2, 3, 4, 5, 6, 7, 8]
    assert "row 1 has the id '1' too" in bad[0].cause


def test_markup_without_a_review_is_an_error(read):
    with pytest.raises(InputError, match="none of its markup"):
        read('{"@graph": [{"@type": "WebPage"}]}')


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://checks.example/a", True),
        ("HTTP://fr.Checks.example:8080/a", True),
        ("https://notchecks.example/a", False),
        ("https://checks.example.other.example/", False),
        ("https://checks.example@other.example/", False),
        ("https://other.example\\@checks.example/", False),
        ("http://[broken", False),
        ("", False),
    ],
)
def test_a_publisher_is_known_by_the_host_of_the_check(url, allowed):
    claim = claim_from_row({"claim": "Owls vote", "url": url, "publisher": "checks.example"})
    assert is_published_on(claim, ["checks.example"]) is allowed
