"""The form of a shared link, on each kind of server."""


def link_to(address: str, fragment: str) -> str:
    """The link that opens a `#lab=` fragment for other people. `address` is that of the page, without its query."""
    return address + fragment


def fragment_of(link: str) -> str:
    """A link that was made on any server, in the form that `files.links.from_link` reads."""
    return link
