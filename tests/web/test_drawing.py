"""What the pages compute: spans, differences and the share tree."""

from hypothesis import given
from hypothesis import strategies as st

from fnd.posts.post import MAX_SHARES, Post, Share
from fnd.scoring.verdict import Evidence
from fnd.web.pages import share_tree
from fnd.web.pages.differences import differences
from fnd.web.pages.highlights import Note, marked_fields

places = st.integers(-3, 40)


@given(st.text(min_size=1, max_size=30), st.lists(st.tuples(places, places), max_size=5))
def test_each_code_point_is_under_exactly_the_notes_that_span_it(text, spans):
    notes = [Note(n, "language", "", [Evidence("text", *span, "", "")]) for n, span in enumerate(spans)]
    pieces = marked_fields(Post("p", text=text), notes)["text"]
    assert "".join(piece.text for piece in pieces) == text
    found = [[note.number for note in piece.notes] for piece in pieces for _ in piece.text]
    assert found == [[n for n, (a, b) in enumerate(spans) if a <= place < b] for place in range(len(text))]


@given(st.text("ab \n", max_size=40), st.text("ab \n", max_size=40))
def test_differences_give_back_both_versions(old, new):
    runs = differences(old, new)
    assert "".join(text for kind, text in runs if kind != "added") == old
    assert "".join(text for kind, text in runs if kind != "removed") == new


def test_a_small_edit_to_a_long_post_is_shown_with_little_else():
    words = "so it goes " * 50_000
    runs = differences(f"{words}safe {words}", f"{words}deadly {words}")
    assert {run for run in runs if run.kind != "same"} == {("removed", "safe "), ("added", "deadly ")}
    assert sum(len(run.text) for run in runs) < 300


def accounts_for_all(shares):
    tree = share_tree.draw(shares)
    assert len(tree.nodes) <= share_tree.MOST_NODES
    assert all(0 < node.x < tree.width and 0 < node.y < tree.height for node in tree.nodes)
    return len(tree.nodes) - 1 + sum(node.hidden for node in tree.nodes) == len(shares)


accounts = st.sampled_from("abcdef")


@given(st.lists(st.builds(Share, accounts, st.none() | accounts, st.integers(0, 3)), min_size=1, max_size=90))
def test_a_tree_with_cycles_and_repeats_accounts_for_every_share(shares):
    assert accounts_for_all(shares)


def test_the_longest_chain_and_the_widest_fan_are_bounded():
    assert accounts_for_all([Share(str(n), str(n - 1)) for n in range(MAX_SHARES)])
    assert accounts_for_all([Share(str(n)) for n in range(MAX_SHARES)])
