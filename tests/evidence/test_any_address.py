from urllib.parse import quote

from hypothesis import given, settings
from hypothesis import strategies as st

from fnd.evidence.sources.address import fold_host, read_address
from fnd.evidence.sources.ratings import Sources
from fnd.evidence.sources.wrappers import destination
from fnd.posts.post import Post
from fnd.scoring.source_signal import assess_source

SOURCES = Sources()
SEEDED = settings(derandomize=True, deadline=None, max_examples=100)
PIECES = [
    "http://",
    "xn--",
    "cnn",
    ".com",
    "web.archive.org/web/",
    "google.com/url?q=",
    ".translate.goog",
    "%2e",
    "。",
    "с",
]
JUNK = st.lists(st.sampled_from([*PIECES, *".@:/\\%-[]\t"]) | st.text(max_size=3)).map("".join)
LABELS = st.text("abz19", min_size=1, max_size=8)
PATHS = JUNK.map(lambda junk: "/" + junk)
WRAPPERS = st.sampled_from(
    [
        str,
        "https://web.archive.org/web/2020/{}".format,
        "https://archive.ph/newest/{}".format,
        lambda address: f"https://www.google.com/url?q={quote(address, safe='')}",
    ]
)


@SEEDED
@given(JUNK)
def test_any_address_is_placed_where_its_host_is_written(text):
    if address := read_address(text):
        assert fold_host(text[address.start : address.end]) == address.host
    standing = SOURCES.rating(text)
    assert standing is None or 0 <= standing.start < standing.end <= len(text)


@SEEDED
@given(LABELS, PATHS, WRAPPERS, WRAPPERS)
def test_wrappers_lead_to_the_site_that_they_carry(label, path, inner, outer):
    address = f"https://{label}.example{quote(path.replace('.', ''))}"
    assert destination(outer(inner(address))).host == f"{label}.example"


@SEEDED
@given(st.sampled_from(["cnn.com.{}.net", "cnn.com@{}.net", "{}.cnn.com.co", "{}.сnn.com"]), LABELS, PATHS)
def test_no_path_hides_an_imitation_or_makes_one(host, label, path):
    assert SOURCES.rating(f"https://{host.format(label)}{path}").imitates == "cnn.com"
    assert SOURCES.rating(f"https://{label}.cnn.com{path}").imitates is None


@SEEDED
@given(JUNK, JUNK)
def test_a_link_is_quoted_from_where_it_stands(before, after):
    text = f"{before} http://cnn.com.co/a {after}"
    report = assess_source(Post("1", text=text), SOURCES)
    assert report.linked_imitation
    assert all(text[each.start : each.end] == each.quote for each in report.finding.evidence)


def test_accents_and_small_capitals_hide_no_imitation():
    hosts = ["ᴄnn.com", "nytímes.com", "reutёrs.com", "bloombꬲrg.com", "fὀxnews.com"]
    assert [host for host in hosts if not SOURCES.rating(host).imitates] == []
