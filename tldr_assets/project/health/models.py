"""The models. One that isn't on this machine yet is downloaded."""

from tldr_assets.project.folder import Project
from tldr_assets.project.health.check import Check
from tldr_assets.sources.devices import choose_device, has_gpu_extra
from tldr_assets.sources.models import gpu_weights
from tldr_assets.sources.name_models import open_finder
from tldr_assets.sources.torch_models import load_judge
from tldr_assets.sources.writers import open_writer


def _device(project: Project) -> str:
    settings = project.settings
    if choose_device(settings.device) == "cpu":
        if settings.device == "cpu":
            return "cpu"
        return "cpu, since CUDA finds no GPU" if has_gpu_extra() else "cpu; a GPU needs the `gpu` extra"
    if settings.embeddings.method == "onnx" and gpu_weights(settings.embeddings, project.home):
        return "cuda"
    return "cuda for the map and search; cpu for embeddings, since only a float ONNX model runs on a GPU"


def _embeddings(project: Project) -> str:
    settings = project.settings.embeddings
    if settings.method == "tfidf":
        return "TF-IDF, fitted on the project's own articles"
    return f"{settings.model_name}, {project.encoder.encode(['A test.']).shape[1]} dimensions"


def _names(project: Project) -> str | None:
    settings = project.settings.names
    if settings.method == "rules":
        return None
    open_finder(settings, project.home)
    return settings.model_name


def _reranker(project: Project) -> str | None:
    if name := project.settings.matching.reranker:
        load_judge(name, project.home)
    return name


def _writing(project: Project) -> str | None:
    settings = project.settings.writing
    if settings.model:
        open_writer(settings, project.home)("Reply with one word: ready")
    return settings.model


device = Check("device", _device)
embeddings = Check("embeddings", _embeddings)
names = Check("names", _names)
reranker = Check("reranker", _reranker)
writing = Check("writing", _writing)
