"""A refused file that was taken out of its folder has been dealt with."""

from collections.abc import Collection
from functools import cache
from pathlib import Path

from scanform.store.connection import Store
from scanform.store.files import forget_refusals, path_text, refusals


def forget_vanished_refusals(store: Store, searched: Collection[Path]) -> None:
    """A subfolder may vanish with its files, but only one of the folders just `searched`:
    any other may be on a share that is away."""

    @cache
    def listing(folder: Path) -> set[str] | None:
        """As the store spells names, which differs for those that are not Unicode."""
        try:
            return {path_text(path) for path in folder.iterdir()}
        except OSError:
            return None

    def is_gone(path: Path) -> bool:
        if (beside := listing(path.parent)) is not None:
            return str(path) not in beside
        return any(top in path.parent.parents for top in tops) and is_gone(path.parent)

    tops = [folder.absolute() for folder in searched]
    if gone := [path for path in refusals(store) if is_gone(Path(path))]:
        forget_refusals(store, gone)
