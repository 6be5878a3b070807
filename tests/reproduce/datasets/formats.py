"""Write small files in the formats of the big sources."""

import bz2
from xml.sax.saxutils import escape


def citation(pmid, *sections, version=1):
    """A section is its text, or its category and its text."""
    parts = [
        f"<AbstractText>{section}</AbstractText>"
        if isinstance(section, str)
        else f'<AbstractText Label="HEADING" NlmCategory="{section[0]}">{section[1]}</AbstractText>'
        for section in sections
    ]
    abstract = f"<Abstract>{''.join(parts)}<CopyrightInformation>Ours.</CopyrightInformation></Abstract>"
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID>{abstract if sections else ""}'
        '<OtherAbstract><AbstractText>Autre.</AbstractText></OtherAbstract><PMID Version="1">999</PMID>'
        "</MedlineCitation></PubmedArticle>\n"
    )


def pubmed_xml(*citations, deleted=()):
    deletions = "".join(f'<PMID Version="{version}">{pmid}</PMID>' for pmid, version in deleted)
    body = f"{''.join(citations)}<DeleteCitation>{deletions}</DeleteCitation>"
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>{body}</PubmedArticleSet>\n'.encode()


def write_dump(path, pages):
    """`pages` maps titles to markup."""
    namespaces, redirect = {"Category": 14, "Talk": 1}, '<redirect title="Owl"/>'
    xml = "".join(
        f"<page><title>{escape(title)}</title><ns>{namespaces.get(title.split(':')[0], 0)}</ns>"
        f"<id>{number}</id>{redirect if markup.startswith('#REDIRECT') else ''}"
        f"<revision><id>{number}</id><text>{escape(markup)}</text></revision></page>"
        for number, (title, markup) in enumerate(pages.items(), start=1)
    )
    root = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><siteinfo><sitename>W</sitename></siteinfo>'
    path.write_bytes(bz2.compress(f"{root}{xml}</mediawiki>".encode()))
    return path
