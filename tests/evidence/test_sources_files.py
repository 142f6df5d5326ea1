import pytest

from fnd.errors import InputError
from fnd.evidence.source_rating import SourceRating
from fnd.evidence.sources.rating_files import read_ratings
from fnd.posts.post import Rejected
from tests.saved_files import reading

read = reading(read_ratings, "mine.csv")


@pytest.mark.parametrize(
    ("content", "domain", "credibility", "satire"),
    [
        ("domain,category,credibility_score,sources\njoke.example,satire,0.26,1", "joke.example", 0.26, True),
        ("domain,pc1\nwxyz–7alive.example,0.9", "7alive.example", 0.9, False),
        (",type,2nd type,3rd type,Notes,\nBad.example,bias,Fake ,,,", "bad.example", 0.05, False),
        (",type,2nd type,3rd type,Notes,\njoke.example,satire,,,,", "joke.example", None, True),
        ('source_name,status,domain\n"Paper, The",d,paper.example', "paper.example", 0.1, False),
        ("Domain\tScore\nhttps://WWW.a.example/Page/\t0.3", "a.example/page", 0.3, False),
        ("domain,rating\na.example,Generally-Reliable", "a.example", 0.85, False),
        ("domain,rating\na.example,satire", "a.example", None, True),
        ('{"domain": "xn--bcher-kva.example", "credibility": 0}', "bücher.example", 0.0, False),
    ],
)
def test_each_layout_is_read(read, content, domain, credibility, satire):
    assert read(content + "\n") == [SourceRating(domain, credibility, satire, "mine")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.example,85", "rescale"),
        ("a.example,-1", "rescale"),
        ("a.example,nan", "rescale"),
        ("a.example,splendid", "known word"),
        ("a.example,", "no `credibility`"),
        (",0.5", "no `domain`"),
        ("not a domain,0.5", "not a domain"),
        ("a.example/?page=3,0.5", "query"),
    ],
)
def test_a_bad_row_is_rejected_and_the_rest_go_on(read, row, cause):
    rejected, kept = read(f"domain,score\n{row}\nb.example,1\n")
    assert isinstance(rejected, Rejected)
    assert cause in rejected.cause
    assert (rejected.row, kept.domain) == (1, "b.example")


def test_a_stray_space_after_a_dot_is_dropped(read):
    assert [rating.domain for rating in read("domain,score\nsome-site. com,0.1\n")] == ["some-site.com"]


def test_a_table_without_domains_is_refused(read):
    with pytest.raises(InputError, match="domain"):
        read("name,score\nx,1\n")
