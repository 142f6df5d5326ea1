import pytest

from fnd.evidence.matching.amounts import AMOUNT, value_of


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("twenty-five thousand, or 25,000, or 25K", ["25000"] * 3),
        ("One hundred and forty thousand two hundred", ["140200"]),
        ("twenty-two million and a million", ["22000000", "1000000"]),
        ("a 5m wall for $5m, 5M or 1.5bn", ["5", "5000000", "5000000", "1500000000"]),
        ("5 million two weeks ago", ["5000000", "2"]),
        ("one two, ten and nine", ["1", "2", "10", "9"]),
        ("someone often weighted ſix", []),
    ],
)
def test_an_amount_is_read_whole(text, values):
    assert [value_of(each) for each in AMOUNT.findall(text)] == values
