from random import Random

import pytest

from fnd.evidence.source_rating import SourceRating
from fnd.evidence.sources.built_in import built_in
from fnd.evidence.sources.ratings import Sources
from ops.quality.imitations import flagged, imitations

SOURCES = Sources()


@pytest.mark.parametrize(
    ("address", "host", "written"),
    [
        ("HTTPS://WWW.CNN.COM.:443/a", "www.cnn.com", "WWW.CNN.COM."),
        (" cnn.com ", "cnn.com", "cnn.com"),
        ("cnn.com:8080/a", "cnn.com", "cnn.com"),
        ("https:\\\\evil.example\\@cnn.com/a", "evil.example", "evil.example"),
        ("https://evil.example#@cnn.com", "evil.example", "evil.example"),
        ("https://ｃｎｎ。com/a", "cnn.com", "ｃｎｎ。com"),
        ("https://%63n\tn.com", "cnn.com", "%63n\tn.com"),
        ("https://xn--cnn-.com", "xn--cnn-.com", "xn--cnn-.com"),
        ("http://192.0.2.1/a", "192.0.2.1", "192.0.2.1"),
        ("http://[2001:db8::1]:80/", "[2001:db8::1]", "[2001:db8::1]"),
        ("https://web.archive.org/web/2020id_/https://cnn.com/a", "cnn.com", "cnn.com"),
        ("https://web.archive.org/web/1/cnn.com/../../2/evil.example", "evil.example", "evil.example"),
        ("https://archive.ph/newest/https://cnn.com.co/a", "cnn.com.co", "cnn.com.co"),
        ("https://www.google.com/url?q=https%3A%2F%2Fevil.example%2Fa", "evil.example", "evil.example"),
        ("https://www-bbc-com.translate.goog/a", "www.bbc.com", "www-bbc-com.translate.goog"),
    ],
)
def test_addresses_are_read_as_a_browser_reads_them(address, host, written):
    standing = SOURCES.rating(address)
    assert (standing.address.host, address[standing.start : standing.end]) == (host, written)


@pytest.mark.parametrize(
    "address", ["", "https://", "no address", "mailto:a@cnn.com", "http://cnn.com:x", "http://["]
)
def test_what_reaches_no_host_has_no_standing(address):
    assert SOURCES.rating(address) is None


@pytest.mark.parametrize(
    ("outlet", "addresses"),
    [
        (
            "cnn.com",
            "c-n-n.com cnnn.com cnn.com.co cnn.com.evil.net cnn.com@evil.net cnn-com.net cnn.blogspot.com",
        ),
        ("cnn.com", "сnn.com xn--nn-nmc.com wwwcnn.com cnn.com:443@192.0.2.1 cnn.evil.net cnn.com.de"),
        ("bbc.com", "bbc-breaking.com ввс.com 8bc.com"),
        ("nytimes.com", "nytirnes.com nyt1mes.com ny.times.com nytimes.co"),
        ("reuters.com", "reuters-news24.net reutres.com reutres-news.com reüters.com reutersbulletin.com"),
        ("abcnews.com", "abcnews.com.co"),
        ("washingtonpost.com", "washingtonpost.ltd thewashingtonpost.com washingtnpots.com"),
        ("spiegel.de", "spiegel.ltd"),
    ],
)
def test_imitations_name_their_outlet(outlet, addresses):
    found = {address: SOURCES.rating(f"https://{address}/a").imitates for address in addresses.split()}
    assert found == dict.fromkeys(found, outlet)


def test_most_generated_imitations_are_flagged():
    outlets = [
        "cnn.com",
        "nytimes.com",
        "reuters.com",
        "foxnews.com",
        "theguardian.com",
        "washingtonpost.com",
    ]
    hits = [flagged(SOURCES, address) for each in outlets for _, address in imitations(each, Random(1))]
    assert sum(hits) / len(hits) >= 0.95


@pytest.mark.parametrize("name", ["nytimes", "foxnews", "apnews", "msnbc", "axios", "washingtonpost"])
def test_any_one_letter_typo_of_a_household_name_is_flagged(name):
    typos = {name[:at] + typed + name[at + 1 :] for at in range(len(name)) for typed in ("", "j", "z")}
    assert [typo for typo in typos if not flagged(SOURCES, f"{typo}.com")] == []


def test_only_telling_typos_of_a_short_name_are_flagged():
    addresses = ["tiime.com", "tmie.com", "voxx.com", "wjs.com", "tide.com", "box.com", "csb.com"]
    assert [each for each in addresses if flagged(SOURCES, each)] == addresses[:4]


def test_editions_and_namesakes_are_not_imitations():
    innocent = """
    edition.cnn.com cnn.it abc.es abc.com.py fox5ny.com nctimes.com routers.com pbs.twimg.com bbb.org
    nytimes.com.proxy.library.cornell.edu twitter.com/cnn user@example.com welt-der-physik.de
    independent.com.mt
    """
    assert [each for each in [*innocent.split(), *built_in().ratings] if flagged(SOURCES, each)] == []
    assert len(built_in().outlets) >= 400


def test_only_a_good_rating_clears_an_imitation():
    assert not flagged(Sources([SourceRating("cnn.com.co", 0.9)]), "cnn.com.co")
    assert flagged(Sources([SourceRating("cnn.com.co", 0.1)]), "cnn.com.co")
    assert not flagged(Sources([SourceRating("cnn.it", 0.1)]), "cnn.it")


def test_the_later_import_wins_and_satire_stays_marked():
    rows = [("cnn.com", 0.1), ("WWW.cnn.com", 0.3), ("theonion.com", 0.4)]
    sources = Sources(SourceRating(*row) for row in rows)
    assert sources.rating("edition.cnn.com").credibility == 0.3
    assert sources.rating("theonion.com").satire


@pytest.mark.parametrize(
    ("address", "credibility"),
    [
        ("m.facebook.com/SomePage/posts/1", 0.1),
        ("facebook.com/somepage2", None),
        ("facebook.com/somepage/../other", None),
        ("bad.blogspot.co.uk/a", 0.2),
        ("other.blogspot.com", None),
        ("medium.com/@good/a", 0.8),
        ("medium.com/@other", None),
        ("stranger.co.uk", None),
        ("digital.nhs.uk", 0.95),
    ],
)
def test_a_rating_reaches_only_its_own_author(address, credibility):
    rows = {"facebook.com/somepage": 0.1, "facebook.com": 0.4, "blogspot.com": 0.7, "bad.blogspot.com": 0.2}
    rows |= {"medium.com": 0.7, "medium.com/@good": 0.8, "co.uk": 0.9}
    assert Sources(SourceRating(*row) for row in rows.items()).rating(address).credibility == credibility
