import random

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage as storage

from whetstone.operations.models import Chunk
from whetstone.operations.storage import CHUNK_BYTES


@pytest.mark.parametrize("size", [0, 1, CHUNK_BYTES, 2 * CHUNK_BYTES + 1])
def test_a_file_in_the_database_comes_back_whole(db, folder, settings, size):
    settings.FILES_IN_DATABASE = True
    data = random.Random(size).randbytes(size)
    name = storage.save("models/a.zip", ContentFile(data))
    with storage.open(name) as file:
        assert (file.read(), storage.size(name), list(folder.iterdir())) == (data, size, [])
    storage.delete(name)
    assert not (storage.exists(name) or storage.exists("models") or Chunk.objects.exists())
    with pytest.raises(FileNotFoundError):
        storage.open(name)


def test_files_are_found_wherever_they_were_put(db, folder, settings):
    storage.save("models/old.zip", ContentFile(b"old"))
    settings.FILES_IN_DATABASE = True
    for name in ("models/new.zip", "models/deep/er.zip", "models-not/x"):
        storage.save(name, ContentFile(b"new"))
    assert storage.listdir("models") == (["deep"], ["new.zip", "old.zip"])
    assert storage.open("models/old.zip").read() == b"old"
    settings.FILES_IN_DATABASE = False
    assert storage.open("models/new.zip").read() == b"new"
