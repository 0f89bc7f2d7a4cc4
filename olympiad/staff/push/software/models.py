"""Hugging Face models: pinned to a commit, and fetched in one weight format."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from posixpath import dirname
from typing import Literal

from olympiad.config.stack.values.software import is_a_model
from olympiad.config.tasks.local_files import LocalFile, local_file
from olympiad.errors import BadInput, OlympiadError, first_line
from olympiad.staff.push.software.lock import LockedModel
from olympiad.staff.push.software.model_needs import Need, may_name_others, needs_in

_FORMATS = (
    r"\.safetensors",
    r"\.bin",
    r"\.(pt|pth|ckpt)",
    r"\.h5",
    r"\.msgpack",
    r"\.onnx(_data)?",
)
"""The suffixes of the formats of weights, the preferred format first."""
_NEVER = re.compile(r"(onnx|openvino|coreml)/.*|.*\.(ot|tflite|mlmodel)|\.git.*")
_VARIANT = re.compile(r"[._-](fp16|fp32|bf16|non_ema)[.-]")


class Gated(BadInput):
    """The hub gives a model only to those who have accepted its terms."""


class _NotOnTheHub(BadInput):
    """The hub has no such model, or does not show it without a token."""


def name_of(model: str) -> str:
    return model.partition("@")[0]


def cache_name(model: str) -> str:
    """The name of a model's folder in a Hugging Face cache."""
    return "models--" + name_of(model).replace("/", "--")


def folder_name(model: str, kind: Literal["models", "code", "alias"]) -> str:
    """The name of a model's folder on the share.

    Depending on `kind`, that folder holds the whole model, only its code, or the name of the model
    that it is an alias of.
    """
    return kind + cache_name(model).removeprefix("models")


def pin(model: str, store: Path, commit: str | None = None) -> LockedModel:
    """Ask the hub for a model's commit, files and name, and for all that it needs in turn."""
    locked = _look_up(model, commit)
    waiting, seen = [(model, locked)], {Need(name_of(model), code_only=False)}
    while waiting:
        for need in _needs_of(*waiting.pop(), store):
            if {need, need._replace(code_only=False)} & seen:
                continue
            seen.add(need)
            if found := _look_up_need(need):
                locked.needs[need.model] = found
                waiting.append((need.model, found))
            else:
                locked.lacks = sorted({*locked.lacks, need.model})
    return locked


def completed(pinned: Mapping[str, LockedModel], store: Path) -> dict[str, LockedModel]:
    """Fill in the names and needs of models that an earlier release locked without them.

    Each model keeps its commit. A need that the hub did not have is asked for again, since HF_TOKEN
    may have been set meanwhile.
    """
    found = dict(pinned)
    for name, each in pinned.items():
        if not each.name or each.lacks:
            found[name] = pin(name, store, each.commit)
            found[name].needs |= each.needs
    return found


def _look_up_need(need: Need) -> LockedModel | None:
    """Look up a model that another model needs, or return None if the hub does not have it.

    That is common, because an adapter often names a folder on its author's machine as its base.
    """
    with suppress(_NotOnTheHub):
        if is_a_model(need.model):
            found = _look_up(need.model)
            code = [file for file in found.files if file.endswith(".py")]
            only_code = {"files": code, "code_only": True}
            return found.model_copy(update=only_code) if need.code_only else found
    return None


def _look_up(model: str, commit: str | None = None) -> LockedModel:
    from huggingface_hub import HfApi  # Late: it is slow to import.

    name, _, revision = model.partition("@")
    with _explained(model):
        found = HfApi().model_info(name, revision=commit or revision or None, timeout=30)
    files = needed([each.rfilename for each in found.siblings or ()])
    return LockedModel(commit=str(found.sha), files=files, name=found.id)


def _needs_of(model: str, locked: LockedModel, store: Path) -> list[Need]:
    configs = locked.model_copy(update={"files": [*filter(may_name_others, locked.files)]})
    fetch_model(model, configs, store)
    entries = model_entries(model, configs).items()
    return [
        need for file, entry in entries for need in needs_in(file, (store / entry).read_bytes())
    ]


def weights_of(model: str, locked: LockedModel, store: Path) -> int:
    """The bytes that a pinned model's weights take on a GPU. They are not downloaded for this.

    A server loads weights of 32 bits as 16. Some models have their weights twice, as numbered
    pieces and as `consolidated`, of which it loads one.
    """
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    entries, sizes = model_entries(model, locked), Counter[bool]()
    for file in (file for file in locked.files if _rank(file) and "/" not in file):
        if (here := store / entries[file]).exists():
            size = here.stat().st_size
        else:
            with _explained(model):
                address = hf_hub_url(name_of(model), file, revision=locked.commit)
                size = get_hf_file_metadata(address, timeout=30).size or 0
        sizes[file.startswith("consolidated")] += size
    config = store / entries.get("config.json", "")
    is_wide = config.is_file() and re.search(rb'"(torch_)?dtype": *"float32"', config.read_bytes())
    return max(sizes.values(), default=0) // (2 if is_wide else 1)


def needed(files: Sequence[str]) -> list[str]:
    """Choose which of a model's files to download.

    In each folder, only the best format of the weights is kept.
    """
    usual = [file for file in files if not _NEVER.fullmatch(file)]
    ranks = {file: rank for file in usual if (rank := _rank(file))}
    best: dict[str, tuple[int, bool]] = {}
    for file, rank in ranks.items():
        best[dirname(file)] = min(rank, best.get(dirname(file), rank))
    kept = [file for file in usual if file not in ranks or ranks[file] == best[dirname(file)]]
    return sorted(kept if ranks else files)


def model_entries(model: str, locked: LockedModel) -> dict[str, str]:
    """For each of a model's files, its path in a bundle or in the download cache."""
    return {file: f"models/{cache_name(model)}/{locked.commit}/{file}" for file in locked.files}


def fetch_model(model: str, locked: LockedModel, store: Path) -> None:
    """Download the model's files that `store` lacks. If it lacks none, no network is needed."""
    folder = store / "models" / cache_name(model) / locked.commit
    if missing := [file for file in locked.files if not (folder / file).exists()]:
        from huggingface_hub import hf_hub_download

        with _explained(model):
            for file in missing:
                hf_hub_download(name_of(model), file, revision=locked.commit, local_dir=folder)


def model_files(model: str, locked: LockedModel, store: Path, prefix: str) -> dict[str, LocalFile]:
    """The model's files for a push, laid out under `prefix` as in a Hugging Face cache."""
    fetch_model(model, locked, store)
    files = {
        f"{prefix}/snapshots/{locked.commit}/{file}": local_file(
            str(store / entry), (store / entry).stat()
        )
        for file, entry in model_entries(model, locked).items()
    }
    if revision := model.partition("@")[2]:
        files[f"{prefix}/refs/{revision}"] = LocalFile(
            commit := locked.commit.encode(), len(commit), 0
        )
    return files


def _rank(file: str) -> tuple[int, bool] | None:
    """Rank a file of weights, the best lowest, or return None if the file does not hold weights.

    A `.bin` or `.pt` file counts as weights only if its name says so.
    """
    name = file.rpartition("/")[2]
    for rank, suffix in enumerate(_FORMATS):
        if re.search(rf"{suffix}(\.index(\.\w+)?\.json)?$", name):
            is_weights = rank not in (1, 2) or re.search("model|weights", name)
            return (rank, bool(_VARIANT.search(name))) if is_weights else None
    return None


@contextmanager
def _explained(model: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError:
        raise Gated(
            f"the model {model} is gated: accept its terms on Hugging Face, and set HF_TOKEN"
        ) from None
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        raise _NotOnTheHub(
            f"Hugging Face has no model {model}. If it is private, set HF_TOKEN"
        ) from None
    except Exception as error:  # Its HTTP library's own errors come through as well.
        raise OlympiadError(f"cannot get the model {model}: {first_line(error)}") from None
