"""The address of a file's page on the host of its repository."""

import re
from urllib.parse import quote, urlsplit

from search.connectors.git.repository import Head
from search.connectors.models import Forge

_BY_LABEL = {
    "github": Forge.GITHUB,
    "ghe": Forge.GITHUB,
    "gitlab": Forge.GITLAB,
    "gitea": Forge.GITEA,
    "forgejo": Forge.GITEA,
    "codeberg": Forge.GITEA,
    "bitbucket": Forge.BITBUCKET,
}
_DATA_CENTER = re.compile(r"(?P<site>.*)/scm/(?P<project>[^/]+)/(?P<name>[^/]+)")  # a Bitbucket of one's own


def recognise(location: str) -> str:
    """The forge that an address tells of, if any."""
    url = urlsplit(location)
    if "/_git/" in url.path:
        return Forge.AZURE
    labels = re.split(r"[.-]", url.hostname or "")
    named = next((_BY_LABEL[label] for label in labels if label in _BY_LABEL), "")
    return named or (Forge.BITBUCKET if _DATA_CENTER.fullmatch(url.path) else "")


def file_url(forge: str, location: str, head: Head, path: bytes) -> str:
    """On the branch, so that it stays right while the file is unchanged. Empty if the forge is unknown."""
    home, branch, file = location.removesuffix(".git"), quote(head.branch), quote(path)
    match forge:
        case Forge.GITHUB:
            return f"{home}/blob/{branch}/{file}"
        case Forge.GITLAB:
            return f"{home}/-/blob/{branch}/{file}"
        case Forge.GITEA:
            return f"{home}/src/branch/{branch}/{file}"
        case Forge.AZURE:
            return f"{location}?path=/{file}&version=GB{quote(head.branch, safe='')}"
        case Forge.BITBUCKET if own := _DATA_CENTER.fullmatch(home):
            project = own["project"]
            owner = f"users/{project[1:]}" if project.startswith("~") else f"projects/{project.upper()}"
            return f"{own['site']}/{owner}/repos/{own['name']}/browse/{file}?at=refs/heads/{branch}"
        case Forge.BITBUCKET:  # which cannot tell a slash in a branch's name from one in the path
            return f"{home}/src/{head.commit if '/' in branch else branch}/{file}"
    return ""
