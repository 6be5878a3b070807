import pytest

from topicweft.io.markup import strip_html
from topicweft.text.sentences import split_sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fine<br /><br />Dull<BR>Long", ["Fine", "Dull", "Long"]),
        ("<p class='x'>Has</p><ul><li>a pool<li>a <b>big</b> gym</ul>", ["Has", "a pool", "a big gym"]),
        ('See <a href="http://example.org/?a=1&b=2">this</a>.<!-- note -->', ["See this."]),
        ("Tea &amp; caf&eacute;&nbsp;&#8364;5 &amp;quot;ok&amp;quot;", ['Tea & café €5 "ok"']),
        ("&lt;b&gt; means bold", ["<b> means bold"]),
        ("<html><script>let a = 1;</script><style>p {top: 0}</style><p>Hello</p></html>", ["Hello"]),
    ],
)
def test_markup_goes(text, expected):
    assert split_sentences(strip_html(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a < b > c",
        "I <3 it",
        "x<y",
        "x<b and c>d",
        "Dear <name>",
        "R&D; a=1&copy=2",
        "Try <script>alert(1)</script> now",
    ],
)
def test_lookalikes_stay(text):
    assert strip_html(text) == text
