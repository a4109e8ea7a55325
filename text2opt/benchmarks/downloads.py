"""Downloads a named benchmark into the Hugging Face cache, atomically and with its hash checked."""

import hashlib
import os
import shutil
import sys
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import GzipFile
from http.client import HTTPException
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any
from urllib.request import urlopen

from huggingface_hub import cached_assets_path

from text2opt.benchmarks.sources import (
    HUB_PIN,
    GitHubFile,
    GitHubFolder,
    GitHubTree,
    HubDataset,
    HubFolder,
    find_source,
    with_edition,
)
from text2opt.errors import InputError, Text2OptError
from text2opt.files.atomic_write import replacing

MAX_BYTES = 2**32
"""The limit on the files kept from one GitHub download."""

_SECONDS_OF_SILENCE = 60


def download(name: str, split: str = "test") -> Path:
    """Return the path of a benchmark's cached file or folder, downloading it on first use."""
    source = find_source(name, split)
    if isinstance(source, HubDataset):
        raise InputError(f"{name} is a table on the Hub; read it with text2opt.load_benchmark.")
    return _from_hub(source) if isinstance(source, HubFolder) else _from_github(source)


def provenance(name: str, split: str) -> dict[str, Any]:
    """Return the URL, path, revision and edition, if any, that a benchmark's split comes from."""
    source = find_source(name, split)
    if isinstance(source, GitHubFile):
        url, revision = f"github.com/{source.repo}", source.revision
    else:
        url, revision = f"huggingface.co/datasets/{source.repo}", hub_revision(source.repo)
    origin = {"url": f"https://{url}", "path": source.path, "revision": revision}
    edition = with_edition(name).partition("@")[2]
    return origin | {"edition": edition} if edition else origin


def content_hash(path: Path, *, blob_ids: bool = False) -> str:
    """Return the SHA-256 of the file at `path`, or of a sorted listing of a folder's hashes.

    With `blob_ids`, each file's hash is the id that git gives it.
    """
    if path.is_file() and blob_ids:
        return hashlib.sha1(b"blob %d\0%b" % (path.stat().st_size, path.read_bytes())).hexdigest()
    if path.is_file():
        return hashlib.sha256(path.read_bytes()).hexdigest()
    names = sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
    listing = "".join(f"{content_hash(path / name, blob_ids=blob_ids)}  {name}\n" for name in names)
    return hashlib.sha256(listing.encode()).hexdigest()


def _cache(repo: str) -> Path:
    return cached_assets_path("text2opt", "downloads", repo)


def _from_github(source: GitHubFile) -> Path:
    target = _cache(source.repo) / source.revision / source.path
    if target.exists():
        return target
    is_folder = isinstance(source, GitHubFolder)
    host = os.environ.get("TEXT2OPT_GITHUB_ENDPOINT", "https://github.com").rstrip("/")
    url = f"{host}/{source.repo}/" + (
        f"archive/{source.revision}.tar.gz" if is_folder else f"raw/{source.revision}/{source.path}"
    )
    print(f"Downloading {url}, once.", file=sys.stderr)
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, "draft")
        try:
            with urlopen(url, timeout=_SECONDS_OF_SILENCE) as reply:
                if is_folder:
                    _unpack(reply, source.path, draft)
                else:
                    _save(reply, draft, MAX_BYTES)
        except (
            OSError,
            EOFError,
            ValueError,
            HTTPException,
            tarfile.TarError,
            zlib.error,
        ) as error:
            raise _failed(url, error) from error
        blob_ids = isinstance(source, GitHubTree)
        if not draft.exists() or source.sha256 not in (
            None,
            content_hash(draft, blob_ids=blob_ids),
        ):
            raise _failed(url, f"its {source.path} is not the content that was pinned")
        try:
            draft.rename(target)
        except OSError:
            if not target.exists():  # else another process was quicker
                raise
    return target


def _unpack(archive: BufferedIOBase, folder: str, target: Path) -> None:
    """Keep the plain files under `folder`. GitHub puts the whole tree in one folder more."""
    room = MAX_BYTES
    with GzipFile(fileobj=archive) as stream, tarfile.open(fileobj=stream, mode="r|") as members:
        for member in members:
            path = PurePosixPath(*PurePosixPath(member.name).parts[1:])
            wanted = member.isfile() and path.is_relative_to(folder) and ".." not in path.parts
            if wanted and (content := members.extractfile(member)):
                room -= _save(content, target / path.relative_to(folder), room)
        stream.read(2**20)  # reaches the checksum, which shows that nothing was cut off


def _save(content: IO[bytes], path: Path, room: int) -> int:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        while chunk := content.read(2**20):
            file.write(chunk)
            if file.tell() > room:
                raise ValueError(f"it is over {MAX_BYTES:,} bytes")
        return file.tell()


def hub_revision(repo: str) -> str:
    """The commit that `HUB_PIN` stands for. It is looked up once."""
    from huggingface_hub import HfApi

    record = _cache(repo) / f"{HUB_PIN.date()}.txt"
    if not record.exists():
        with _hub_errors(repo):
            commits = HfApi().list_repo_commits(repo, repo_type="dataset")
        # The newest comes first.
        pinned = next((commit for commit in commits if commit.created_at < HUB_PIN), None)
        if pinned is None:
            raise _failed(repo, f"its history no longer reaches back to {HUB_PIN.date()}")
        with replacing(record) as file:
            file.write(pinned.commit_id.encode())
    return record.read_text(encoding="utf-8")


def _from_hub(source: HubFolder) -> Path:
    from huggingface_hub import HfApi

    what, commit = f"{source.path} of {source.repo}", hub_revision(source.repo)
    target = _cache(source.repo) / commit / source.path
    if not target.is_dir():
        print(f"Downloading {what} at revision {commit}, once.", file=sys.stderr)
        # What has arrived stays here for the next try, and is not taken for the whole.
        draft = _cache(source.repo) / f"{commit}.{source.path}.partial"
        with _hub_errors(what):
            hub = HfApi()
            hub.dataset_info(source.repo, revision=commit)  # offline, a snapshot may be partial
            hub.snapshot_download(
                source.repo,
                repo_type="dataset",
                revision=commit,
                allow_patterns=f"{source.path}/*",
                local_dir=draft,
            )
        if not (draft / source.path).is_dir():
            raise _failed(what, f"revision {commit} has no such folder")
        target.parent.mkdir(exist_ok=True)
        (draft / source.path).rename(target)
        shutil.rmtree(draft)
    return target


@contextmanager
def _hub_errors(what: str) -> Iterator[None]:
    from huggingface_hub.errors import GatedRepoError

    from text2opt.models.keys import export_hub_token

    export_hub_token()
    try:
        yield
    except GatedRepoError as error:
        raise InputError(
            f"{what} is gated; accept its terms on the Hub, and log in with `hf auth login`."
        ) from error
    except Exception as error:  # its HTTP library's errors share no base with its own
        raise _failed(what, error) from error


def _failed(what: str, cause: object) -> Text2OptError:
    reason = str(cause).strip().partition("\n")[0].rstrip(".")
    return Text2OptError(
        f"Could not download {what}: {reason}. Try again, or give the path of your own copy."
    )
