import json
import zipfile

from whetstone.operations.backups.archive import open_verified
from whetstone.operations.backups.restore import restore


def put(path, replace=False):
    with open_verified(path) as (archive, manifest):
        restore(archive, manifest, replace=replace)


def rewritten(path, change):
    """A copy with changed members, and a manifest that matches their sizes."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    change(members, manifest)
    manifest["members"] = {name: len(data) for name, data in members.items()}
    with zipfile.ZipFile(copy := path.with_name("changed.zip"), "w") as archive:
        for name, data in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)
    return copy
