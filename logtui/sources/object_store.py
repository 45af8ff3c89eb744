"""Files in S3 or another store that fsspec knows. fsspec is an optional dependency."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from logtui.settings import timeout_remedy
from logtui.sources.remote_files import ByteSpan, RemoteFile, RemoteListing
from logtui.support import formatting
from logtui.support.errors import LogtuiError, reason

_S3_EXTRA = "'.[s3]' in logtui's clone, or build the single file with make single-file EXTRAS=s3"
_PACKAGES = {"s3": _S3_EXTRA, "gs": "gcsfs", "gcs": "gcsfs", "az": "adlfs", "abfs": "adlfs"}
"""What to install for the commonest stores."""
_TIME_KEYS = ("LastModified", "mtime", "last_modified", "updated", "created")
_TRANSFER_TIMEOUT_FACTOR = 10
"""How many times the timeout a listing or a batch may take, once the store has shown that it answers."""
_MAX_ERROR_CHARACTERS = 300

_Entry = Mapping[str, Any]


class ObjectStoreFiles:
    """The `RemoteFiles` under a URL. The credentials and the endpoint are those that the store's own tools use."""

    poll_seconds = 2.0

    def __init__(self, url: str, timeout: float) -> None:
        self._url = url
        self._timeout = timeout
        self._keys: dict[str, str] = {}
        """The object that each file of the latest listing stands for."""
        with self._explaining_errors():
            self._store = _file_system(url.partition("://")[0])

    def list(self, _more_patterns: Collection[str]) -> RemoteListing:
        with self._explaining_errors():
            self._store.invalidate_cache()
            top = self._store.info(self._url, **self._within(1))
            path = top["name"].rstrip("/")
            # Some tools make a folder by writing an empty object with its name.
            is_file = top["type"] == "file" and not self._url.endswith("/")
            found = [] if is_file and top["size"] else self._objects_below(path)
        is_file = is_file and not found
        folder = path.rpartition("/")[0] if is_file else path
        objects = _by_local_name([top] if is_file else found, folder)
        self._keys = {name: entry["name"] for name, entry in objects.items()}
        files = [RemoteFile(name, entry["size"], _modified(entry)) for name, entry in objects.items()]
        return RemoteListing(PurePosixPath(folder), files, is_file)

    def read(self, spans: Sequence[ByteSpan]) -> Iterator[bytes | OSError]:
        filled = [span for span in spans if span.start < span.end]  # an empty range is refused
        paths = [self._keys[span.name] for span in filled]
        starts, ends = [span.start for span in filled], [span.end for span in filled]
        with self._explaining_errors():
            answers = dict(zip(filled, self._store.cat_ranges(paths, starts, ends, **self._within()), strict=True))
            for answer in answers.values():
                if isinstance(answer, Exception) and not isinstance(answer, OSError):
                    raise answer
        return (answers.get(span, b"") for span in spans)

    def close(self) -> None:
        pass

    def _objects_below(self, path: str) -> Sequence[_Entry]:
        entries = self._store.find(self._url, detail=True, **self._within()).values()
        return [entry for entry in entries if entry["type"] == "file" and entry["name"].startswith(f"{path}/")]

    def _within(self, factor: int = _TRANSFER_TIMEOUT_FACTOR) -> dict[str, float]:
        """The argument that limits a call's time, for the stores that take one."""
        return {"timeout": factor * self._timeout} if self._store.async_impl else {}

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except LogtuiError:
            raise
        except FileNotFoundError:
            raise LogtuiError("there is no such bucket, folder or file") from None
        except TimeoutError:
            raise LogtuiError(f"the store gave no answer in time; {timeout_remedy()}") from None
        except Exception as error:  # each store's library raises its own exceptions
            words = formatting.shorten(" ".join(reason(error).split()), _MAX_ERROR_CHARACTERS)
            raise LogtuiError(f"{words}; check your credentials and endpoint for the store") from None


def _file_system(protocol: str) -> Any:
    try:
        import fsspec  # an optional dependency

        if protocol not in fsspec.available_protocols():
            raise LogtuiError(f"{protocol}:// is no kind of address that logtui or fsspec knows")
        return fsspec.filesystem(protocol)
    except ImportError:
        package = _PACKAGES.get(protocol, "fsspec, and the package that it names for this store")
        raise LogtuiError(f"{protocol}:// needs a package that is not installed: pip install {package}") from None


def _by_local_name(entries: Sequence[_Entry], folder: str) -> dict[str, _Entry]:
    """Objects by the paths that they can have on a disk, which has no `//`, and no file with a folder's name."""
    keys = {entry["name"].removeprefix(f"{folder}/"): entry for entry in entries if not entry["name"].endswith("/")}
    folders = {str(parent) for key in keys for parent in PurePosixPath(key.lstrip("/")).parents}
    objects: dict[str, _Entry] = {}
    for key, entry in keys.items():
        name = str(PurePosixPath(key.lstrip("/")))
        if name in folders and not entry["size"]:
            continue
        while name in folders or name in objects or (name != key and name in keys):
            name += " (1)"
        objects[name] = entry
    return objects


def _modified(entry: _Entry) -> float:
    """When an object was written, under whichever name its store gives that. It is 0 if none does."""
    for value in map(entry.get, _TIME_KEYS):
        if isinstance(value, datetime):
            return value.timestamp()
        if isinstance(value, int | float):
            return value
    return 0
