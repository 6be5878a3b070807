"""What the manual of release 0.1 shows, run as a user would. Users' programs rely on all of it.

These tests do not read today's pages, which may be reworded. Change one only for a break whose upgrade step is in
CHANGELOG.md.
"""

import pytest

from tests.invented import PHRASES, reviews, shop_table


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    """The files that the manual's examples name."""
    folder, table = tmp_path_factory.mktemp("manual"), shop_table()
    table["stars"], table["author"] = [1 + n % 5 for n in table.index], [f"a{n % 20}" for n in table.index]
    table.to_csv(folder / "reviews.csv", index=False)
    table.to_excel(folder / "reviews.xlsx", index=False)
    reviews(labelled=True).save(folder / "labelled.jsonl")
    (folder / "seeds.txt").write_text("delivery: ordered, arrived\nverdict: recommend, stars\n")
    (folder / "stop.txt").write_text("# ours\ncoffee grinder, trail; ping\n")
    (folder / "phrases.txt").write_text("\n".join(PHRASES))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        yield folder
