"""The knowledge base of the banking domain."""

import functools
from importlib import import_module, util
from pathlib import Path
from typing import Any

from .memoize import memoize

DOMAIN = "banking_knowledge"


def _services_needed(variant: Any) -> list[str]:  # noqa: ANN401 - the benchmark's RetrievalVariant
    searches = [each for each in (variant.kb_search, variant.kb_search_bm25, variant.kb_search_dense) if each]
    needs = [
        f"an embedding service ({search.embedder_model} from {search.embedder_type})"
        for search in searches
        if search.type == "embedding"
    ]
    if any(search.reranker for search in searches):
        needs.append("a model that reranks its results")
    if variant.shell:
        needs.append("a shell sandbox")
    return needs


def problem_with(name: str) -> str | None:
    """Why the retrieval variant can't be run, or None if it can."""
    variants = import_module(f"tau2.domains.{DOMAIN}.retrieval").RETRIEVAL_VARIANTS
    usable = ", ".join(sorted(key for key, variant in variants.items() if not _services_needed(variant)))
    if name not in variants:
        return f'There is no retrieval variant "{name}". Use one of {usable}.'
    if needs := _services_needed(variants[name]):
        return (
            f'The retrieval variant "{name}" needs {" and ".join(needs)}, which afterstate lacks. Use one of {usable}.'
        )
    if variants[name].kb_search and not util.find_spec("rank_bm25"):
        return f'The retrieval variant "{name}" needs the package rank-bm25. Install tau2 with its "knowledge" extra.'
    return None


def check_files(task_count: int) -> None:
    """Raises for a missing folder or a broken task file, which the benchmark would skip in silence."""
    paths = import_module(f"tau2.domains.{DOMAIN}.utils")
    for path in (paths.KNOWLEDGE_DOCUMENTS_DIR, paths.KNOWLEDGE_TASK_SET_PATH):
        if not any(Path(path).glob("*.json")):
            raise FileNotFoundError(2, "No such file", f"{path}/*.json")
    files = len(list(Path(paths.KNOWLEDGE_TASK_SET_PATH).glob("task_*.json")))
    if files != task_count:
        raise ValueError(f"only {task_count} of the {files} files in {paths.KNOWLEDGE_TASK_SET_PATH} hold a task")


@functools.cache
def share_between_worlds() -> None:
    """Makes all worlds share one copy of the documents and their index, which no tool changes."""
    environment: Any = import_module(f"tau2.domains.{DOMAIN}.environment")
    retrieval: Any = import_module(f"tau2.domains.{DOMAIN}.retrieval")
    environment.get_knowledge_base = functools.cache(environment.get_knowledge_base)
    for name in ("create_bm25_retrieval_pipeline", "create_grep_retrieval_pipeline"):
        setattr(retrieval, name, memoize(getattr(retrieval, name), lambda knowledge_base, **options: repr(options)))
