"""The sentences of a notice."""

HEADLINES = {
    "allow": "Your post is no longer restricted",
    "label": "Your post carries a warning label",
    "demote": "Your post is shown to fewer people",
    "remove": "Your post has been removed",
}

APPEAL_STATES = {
    "open": "We have your appeal. It goes to a person who had no part in the first decision.",
    "upheld": "A person who had no part in the first decision looked at your appeal, and kept the decision.",
    "overturned": "Your appeal succeeded. A person looked at your post again, and changed the decision.",
    "moot": "Your appeal was closed, because the decision was withdrawn or replaced before it was heard.",
}

REDRESS = (
    "Appealing to us is free.",
    "In the EU you can also go to a certified out-of-court dispute settlement body, under Article 21 of the "
    "Digital Services Act.",
    "You can also go to court, whether or not you appeal.",
)

_MEASURES = {
    "label": "We put a warning label on your post.",
    "demote": "We limited how often your post is shown and recommended.",
    "remove": "We removed your post.",
}
_SINCE = {
    "allow": "We have since lifted that measure.",
    "label": "We have since replaced that with a warning label.",
    "demote": "We have since restored it, but it is shown and recommended less often.",
}


def what_was_done(imposed: str, current: str) -> str:
    since = "This has no end date, and applies to this post only." if current == imposed else _SINCE[current]
    return f"{_MEASURES[imposed]} {since}"


def automation(detected: bool, automatic: bool, kind: str) -> str:
    if automatic and kind == "policy":
        return "Software found your post and made this decision. No person reviewed it first."
    if automatic:
        return (
            "Software applied this decision, because your post is a copy of one that a person had reviewed."
        )
    if detected:
        return "Software brought your post to our attention. A person made the decision."
    return "A person made the decision. Your post was not singled out by software."
