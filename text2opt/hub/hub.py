"""Every call that text2opt makes to change something on the Hub."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from text2opt.errors import InputError, Text2OptError
from text2opt.models.keys import export_hub_token

Files = Mapping[str, bytes | Path]
"""Contents by their path in a repository."""

BENCHMARK = "eval.yaml"

_MESSAGE = "Publish with text2opt"
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)


@dataclass(frozen=True)
class Repository:
    """A dataset or Space on the Hub, and the files to put in it."""

    id: str
    kind: str
    files: Files
    replaces: str = ""
    """Files on the Hub that match this and are not in `files` are deleted. Others stay."""
    unless: str = ""
    """Leave the repository alone if it has this file."""


def repo_id(owner: str, name: str) -> str:
    """Join `owner` and `name`. Raises `InputError` if that is not a valid Hub id."""
    try:
        validate_repo_id(f"{owner}/{name}")
    except HFValidationError:
        raise InputError(f"--owner takes a Hub user or organization, not {owner!r}.") from None
    return f"{owner}/{name}"


def upload(repository: Repository) -> Iterator[str]:
    """Upload `repository` in one commit, so that nobody sees half of it. Yields status lines."""
    id, kind, files = repository.id, repository.kind, dict(repository.files)
    benchmark = {BENCHMARK: files.pop(BENCHMARK)} if BENCHMARK in files else None
    with _calling(id) as api:
        commit = partial(api.create_commit, id, repo_type=kind, commit_message=_MESSAGE)
        sdk = "static" if kind == "space" else None
        url = api.create_repo(id, repo_type=kind, space_sdk=sdk, exist_ok=True)
        present = api.list_repo_files(id, repo_type=kind)
        if repository.unless in present:
            yield f"Kept {id} as it is, since it has a {repository.unless}."
            return
        stale = (name for name in present if fnmatch(name, repository.replaces))
        deletions = [CommitOperationDelete(name) for name in stale if name not in files]
        commit([*deletions, *_additions(files)])
        yield f"Published {url}"
        # Apart, since the Hub turns it down until its staff have registered the framework.
        try:
            if benchmark:
                commit(_additions(benchmark))
        except HfHubHTTPError as error:
            if not error.response.is_client_error:
                raise
            yield f"The Hub did not take its {BENCHMARK} ({error.server_message!r:.200})."


def open_pull_request(id: str, kind: str, files: Files, title: str) -> str:
    """Propose `files` to the repository `id`, and return the pull request's URL."""
    with _calling(id) as api:
        commit = api.create_commit(
            id, _additions(files), repo_type=kind, commit_message=title, create_pr=True
        )
    # The library opens none if the files are there already, and gives the latest commit.
    return commit.pr_url or f"none needed, as {id} has it already"


def has_model(name: str) -> bool:
    """Whether the Hub has a model with the id `name`."""
    try:
        validate_repo_id(name)
    except HFValidationError:
        return False
    with _calling(name) as api:
        return "/" in name and api.repo_exists(name)


def _additions(files: Files) -> list[CommitOperationAdd]:
    return [CommitOperationAdd(name, content) for name, content in files.items()]


@contextmanager
def _calling(id: str) -> Iterator[HfApi]:
    export_hub_token()
    if not get_token():
        raise InputError("Uploading needs a Hub token: run `hf auth login`, or set HF_TOKEN.")
    try:
        yield HfApi()
    except HfHubHTTPError as error:
        status = error.response.status_code
        cause = f"{status} {error.server_message or error.response.reason_phrase}"
        if status in _REFUSALS:
            raise InputError(
                f"The Hub refused {id} ({cause!r:.200}); check the name and your token's rights."
            ) from error
        raise Text2OptError(f"The Hub failed on {id} ({cause!r:.200}); try again.") from error
    except ValueError as error:  # how the library reports a card that the Hub finds invalid
        raise Text2OptError(f"The upload to {id} failed: {str(error)!r:.300}") from error
    except Exception as error:  # its HTTP library differs from one major version to the next
        raise Text2OptError(f"The Hub cannot be reached ({error!r:.300}); try again.") from error
