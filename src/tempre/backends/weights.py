"""Finding a model's files, on the Hugging Face Hub or in a folder, and naming their version."""

import glob
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from tempre.backends.hosts import endpoint
from tempre.backends.openai.providers import provider_name
from tempre.config import Model, absolute
from tempre.config.key_marks import Changes, set_values
from tempre.errors import TemporaryError, TempreError, is_transient_status
from tempre.util.digests import digest, digest_files
from tempre.util.files import read_stored

SMALL_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "*.tiktoken"]
WEIGHT_FILES = ["model*.safetensors", "pytorch_model*.bin"]
"""The names of weight files, the preferred first. Repositories often hold several formats."""
INDEXES = ["model.safetensors.index.json", "pytorch_model.bin.index.json"]
"""The index files of sharded checkpoints. The shards that they list can have any names."""
ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = ["adapter_model.safetensors", "adapter_model.bin"]
TOKENIZER_FILES = ["*token*.json", "*.model", "vocab.*", "merges.txt", "chat_template.*"]
ADAPTER_FILES = [ADAPTER_CONFIG, *ADAPTER_WEIGHTS, *TOKENIZER_FILES]
ALWAYS_IN_IDENTITY = {"backend", "dtype", "chat_template", "template_options"}
"""The keys that are part of a model's identity even at their defaults. Others are only if set."""
_COMMIT = re.compile("[0-9a-f]{40}")
BACKEND_VERSION = 1
"""A number to raise when a fix changes a model's replies, so that all are asked again."""


@dataclass(frozen=True)
class Adapter:
    source: str
    digest: str
    """The hash of the adapter's files, including any tokenizer that comes with it."""
    commit: str | None = None
    """The adapter's commit on the Hub, or None for a local folder."""

    def path(self) -> Path:
        """Return the adapter's folder, after checking that its files have not changed."""
        folder = Path(self.source) if not self.commit else self._in_cache(self.commit)
        if digest_files(_adapter_files(folder)) != self.digest:
            raise TempreError(f"the adapter '{self.source}' changed during the run; run again")
        return folder

    def _in_cache(self, commit: str) -> Path:
        """Return the adapter's folder in the Hub's cache, and download it if it is missing."""
        folder = _cached_folder(self.source, commit, ADAPTER_CONFIG)
        return folder or _download_adapter(self.source, commit)


@dataclass(frozen=True)
class Weights:
    """The record of which exact version of a model's files a run uses."""

    source: str
    revision: str
    """A commit on the Hub, or the digest of a local folder, which may therefore move."""
    local: bool = False
    wanted: str | None = None
    """The config's `revision`, or the folder's stamp, from which this record was made."""
    adapter: Adapter | None = None

    def path(self) -> Path:
        """Return the folder of the model's files.

        The Hub is called only if they have left its cache, since compute nodes may be offline.
        """
        if self.local:
            return Path(self.source)
        if (folder := _cached_folder(self.source, self.revision)) and weight_files(folder):
            return folder
        return _snapshot(Model(id=self.source, revision=self.revision))

    def config_file(self) -> Path:
        """Return the path of the model's `config.json`.

        If the model has left the cache, only this file is fetched, since a job may need only the
        journal.
        """
        folder = Path(self.source) if self.local else _cached_folder(self.source, self.revision)
        if not folder and not _COMMIT.fullmatch(self.revision):
            raise TempreError(
                f"the revision '{self.revision}' of '{self.source}' is not a commit, so its files "
                "may have changed; give a commit as 'revision'"
            )
        model = Model(id=self.source, revision=self.revision)
        return (folder or _download(model, ["config.json"])) / "config.json"

    @property
    def name(self) -> str:
        """Return the model's id, or the name of its folder without the path."""
        return Path(self.source).name if self.local else without_folders(self.source)

    def identity(self, model: Model, address: str | None = None) -> dict[str, object]:
        """Return all that decides what the model replies, and nothing that decides only its speed.

        For an API, `address` stands for the server in place of its present URL.
        """
        id = None if self.local else self.source
        versions = {"revision": self.revision, "backend_version": BACKEND_VERSION}
        if self.adapter:
            versions["adapter"] = self.adapter.digest
        settings = model.model_dump(include=ALWAYS_IN_IDENTITY)
        settings |= set_values(model, Changes.EVERYTHING)
        if model.thinking_budget:  # They decide where the budget ends a thought.
            settings |= model.model_dump(include={"reasoning_markers"})
        return {"id": id, **versions, **settings, **_serving(model, address)}


def without_folders(name: str) -> str:
    """Shorten a model name that is a file path, as local servers often give, to its last part."""
    return Path(name).name if name.startswith(("/", "~", "./", "../")) else name


def read_weights(record: Path | str) -> Weights:
    """Read the JSON record of which version of a model's files a run uses."""
    fields = read_stored(Path(record))
    adapter = fields.pop("adapter", None)
    return Weights(**fields, adapter=Adapter(**adapter) if adapter else None)


def _serving(model: Model, address: str | None) -> dict[str, object]:
    """Return the server settings that affect a model's replies, or none for an in-process model.

    They include the URL or the command, since one id can name different models on two servers.
    """
    if not model.is_served:
        return {}
    asking: dict[str, object] = {"request_options": model.request_options}
    for key, value in set_values(model, Changes.SERVER).items():
        if key not in ("request_options", "prefill", "provider", "base_url", "server", "command"):
            asking[key] = value  # Those six count by what they come to, and not as written.
    asking["prefill"] = model.prefills
    if model.thinking_budget:  # Each provider is told of it in another way, and some not at all.
        asking["provider"] = provider_name(model)
    if not model.has_weights:
        return asking | {"url": address or endpoint(model).url}
    program, *arguments = model.command or ["vllm"]
    return asking | {"command": [Path(program).name, *arguments]}


def local_folder(model: Model, base: Path) -> Path | None:
    """Return the folder that the model's id names, if any. For a server it may also be one file."""
    path = absolute(model.id, base)
    is_local = path.is_dir() or (model.is_served and path.is_file())
    return path if model.has_weights and is_local else None


def source(model: Model, base: Path) -> dict[str, object]:
    """Return all that the record of a model's weights depends on, such as its id and revision."""
    found: dict[str, object]
    if folder := local_folder(model, base):
        found = {"folder": str(folder), "stamp": stamp(folder)}
    else:
        found = {"folder": None, "id": model.id, "revision": model.revision}
    if not model.has_weights:
        found["backend"] = model.backend
    if model.adapter:
        adapter = absolute(model.adapter, base)
        is_local = adapter.is_dir()
        found["adapter"] = (
            [str(adapter), _stamp(_adapter_files(adapter))] if is_local else model.adapter
        )
    return found


def check(model: Model, folder: Path | None) -> None:
    """Raise an error if the model cannot be found, without downloading its weights."""
    if not model.has_weights or (folder and folder.is_file()):
        return
    files = folder or _download(model, ["config.json", ADAPTER_CONFIG])
    if not (files / "config.json").is_file():
        if (files / ADAPTER_CONFIG).is_file():
            raise TempreError(
                f"'{model.id}' is an adapter: name it as 'adapter', and its base as 'id'"
            )
        raise TempreError(f"'{model.id}' is not a transformers model: it has no config.json")
    if folder and not weight_files(folder):
        raise _no_weights(model, folder)


def check_adapter(name: str, folder: Path) -> None:
    """Raise an error unless the folder holds an adapter's config and weights."""
    if not (folder / ADAPTER_CONFIG).is_file():
        raise TempreError(f"'{name}' is not an adapter: it has no {ADAPTER_CONFIG}")
    if not any((folder / file).is_file() for file in ADAPTER_WEIGHTS):
        raise TempreError(f"the adapter '{name}' has no {' or '.join(ADAPTER_WEIGHTS)}")


def fetch(
    model: Model, folder: Path | None = None, base: Path = Path(), record: Path | None = None
) -> Weights:
    """Download the model, unless an earlier `record` has fixed its revision.

    The path of an adapter starts at `base`.
    """
    if record and (fixed := fixed_in(record, model, folder, base)):
        return fixed
    check(model, folder)
    adapter = fetch_adapter(model, base)
    if folder:
        revision = digest_files(_files(folder))
        return Weights(str(folder), revision, local=True, wanted=stamp(folder), adapter=adapter)
    revision = _snapshot(model).name if model.has_weights else model.revision
    return Weights(model.id, revision, wanted=model.revision, adapter=adapter)


def fixed_in(record: Path, model: Model, folder: Path | None, base: Path) -> Weights | None:
    """Return the weights that an earlier record pins, or None if it is not for this model.

    The record holds even if the model's branch on the Hub has moved since.
    """
    if not (model.has_weights and record.exists()):
        return None
    last = read_weights(record)
    source, wanted = (str(folder), stamp(folder)) if folder else (model.id, model.revision)
    was_for_an_api = not last.local and not _COMMIT.fullmatch(last.revision)
    if last.source != source or last.wanted not in (wanted, None) or was_for_an_api:
        return None
    is_fixed = last.adapter and last.adapter.commit and last.adapter.source == model.adapter
    return last if is_fixed else replace(last, adapter=fetch_adapter(model, base))


def fetch_adapter(model: Model, base: Path) -> Adapter | None:
    """Find or download the model's LoRA adapter, if it has one, and hash its files."""
    if not model.adapter:
        return None
    folder = absolute(model.adapter, base)
    is_local = folder.is_dir()
    if not is_local:
        folder = _download_adapter(model.adapter, "main")
    check_adapter(model.adapter, folder)
    content = digest_files(_adapter_files(folder))
    return (
        Adapter(str(folder), content) if is_local else Adapter(model.adapter, content, folder.name)
    )


def fetch_small_files(model: Model) -> Path:
    """Download a model's tokenizer and config, and return their folder, named after the commit."""
    return _download(model, SMALL_FILES)


def stamp(folder: Path) -> str:
    """Hash the names, sizes and times of a local model's files, to notice a change cheaply."""
    return _stamp(_files(folder))


def _stamp(files: list[Path]) -> str:
    """Hash the names, sizes and modification times of files."""
    return digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def _cached_folder(id: str, revision: str, holding: str = "config.json") -> Path | None:
    """Return a repository's folder in the Hub's cache, or None if it lacks the file `holding`."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(id, holding, revision=revision)
    return Path(config).parent if isinstance(config, str) else None


def _snapshot(model: Model) -> Path:
    """Download a model from the Hub with its weights in one format, and return its folder."""
    snapshot = _download(model, SMALL_FILES)
    for pattern, index in zip(WEIGHT_FILES, INDEXES, strict=True):
        indexed = map(glob.escape, _named_in(snapshot / index))
        snapshot = _download(model, [*SMALL_FILES, pattern, *indexed])
        if weight_files(snapshot):
            return snapshot
    raise _no_weights(model, snapshot)


def weight_files(folder: Path) -> list[Path]:
    """Return the files from which a checkpoint is loaded, or none if it lacks one of them."""
    for pattern, index in zip(WEIGHT_FILES, INDEXES, strict=True):
        whole = folder / index.removesuffix(".index.json")
        if whole.is_file():  # transformers prefers it to an index that was left beside it.
            return [whole]
        files = [folder / name for name in _named_in(folder / index)] or [*folder.glob(pattern)]
        if files and all(file.is_file() for file in files):
            return sorted(files)
    return []


def _named_in(index: Path) -> list[str]:
    """Return the shard names that a checkpoint's index lists, or none if there is no index."""
    if not index.is_file():
        return []
    try:
        return sorted({str(name) for name in json.loads(index.read_bytes())["weight_map"].values()})
    except (ValueError, KeyError, TypeError, AttributeError):
        raise TempreError(
            f"{index} is damaged: it does not list the files of weights; download the model again"
        ) from None


def _no_weights(model: Model, folder: Path) -> TempreError:
    """Return the error for a model whose folder lacks its weights, or a shard of them."""
    for index in INDEXES:
        if missing := [name for name in _named_in(folder / index) if not (folder / name).is_file()]:
            return TempreError(
                f"'{model.id}' lacks the file {missing[0]}, which its {index} lists; download the "
                "model again"
            )
    return TempreError(f"'{model.id}' has no weights named {' or '.join(WEIGHT_FILES)}")


def _files(folder: Path) -> list[Path]:
    """Return the config, tokenizer and weight files of a local model."""
    if folder.is_file():
        return [folder]
    usual = {path for name in SMALL_FILES + WEIGHT_FILES for path in folder.glob(name)}
    return sorted(usual.union(weight_files(folder)))


def _adapter_files(folder: Path) -> list[Path]:
    """Return an adapter's files, without the trainer's own that lie beside them in a checkpoint."""
    return sorted({path for pattern in ADAPTER_FILES for path in folder.glob(pattern)})


def _download_adapter(id: str, revision: str) -> Path:
    return _download(Model(id=id, revision=revision), ADAPTER_FILES, kind="adapter")


def _download(model: Model, patterns: list[str], kind: str = "model") -> Path:
    """Download a Hub repository's files that match the patterns, and return their folder."""
    from huggingface_hub import errors, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    fault = TempreError
    try:
        with disable_progress_bars():
            folder = snapshot_download(
                model.id, revision=model.revision, allow_patterns=patterns, ignore_patterns="*/*"
            )
    except errors.HFValidationError:
        problem = "is neither a folder nor an id like 'owner/name'; check its spelling"
    except errors.RevisionNotFoundError:
        problem = f"has no revision '{model.revision}'; give one of its branches, tags or commits"
    except errors.GatedRepoError:
        problem = "is gated: accept its terms on huggingface.co and run `hf auth login`"
    except (errors.HTTPError, errors.LocalEntryNotFoundError) as error:  # type: ignore[attr-defined]
        cause = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else error
        status = cause.response.status_code if isinstance(cause, errors.HfHubHTTPError) else None
        if is_transient_status(status) and not isinstance(cause, errors.OfflineModeIsEnabled):
            fault = TemporaryError
        problem = (
            "is not a folder and could not be fetched from the Hugging Face Hub; check the id, "
            "the connection and, for a private model, `hf auth login`"
        )
    else:
        return Path(folder)
    raise fault(f"the {kind} '{model.id}' {problem}")
