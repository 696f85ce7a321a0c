"""Removing every trace of a page or a person from the file."""

from scanform.records import COMMENT, PageRecord
from scanform.roster_rows import Role
from scanform.store.connection import Store, StoreError

# Table, column and the rows that hold text in which anyone may be named.
FREE_TEXT = (
    ("places", "path", "true"),
    ("refusals", "path", "true"),
    ("shelved", "path", "true"),
    ("changes", "reason", "true"),
    ("changes", "operator", "true"),
    ("corrections", "value", f"field = '{COMMENT}'"),
    ("expected", "waived_because", "waived_because IS NOT NULL"),
)


def erase_page(store: Store, page: int) -> None:
    """Only its place in its file remains, so that the fates still add up."""
    strip_page(store, page)
    store.run("DELETE FROM sheets WHERE page = ?", (page,))
    store.run(
        """UPDATE pages SET kind = 'erased', fate = 'excluded', reason = 'Erased on request.',
                            rejection = '', unsigned = 0, version = version + 1 WHERE id = ?""",
        (page,),
    )


def strip_page(store: Store, page: int) -> None:
    """Deletes a page's image, readings, doubts and corrections, with the reasons given for them."""
    changes = store.column("SELECT DISTINCT change FROM corrections WHERE page = ?", (page,))
    for table in ("images", "readings", "doubts", "corrections"):
        store.run(f"DELETE FROM {table} WHERE page = ?", (page,))
    store.run_many(
        """DELETE FROM changes WHERE id = ?
           AND NOT EXISTS (SELECT 1 FROM corrections WHERE change = changes.id)""",
        ((change,) for change in changes),
    )


def sheets_of(store: Store, role: Role, key: str) -> list[int]:
    """With the rescans of them, which may carry a slip in the ID."""
    return store.column(
        f"""WITH own AS (SELECT page FROM sheets WHERE {role} = ?)
            SELECT page FROM own UNION SELECT page FROM sheets WHERE duplicate_of IN own""",
        (key,),
    )


def pages_printed_for(store: Store, role: Role, key: str) -> list[int]:
    """Every page that bears the person's name in print, whoever used the form."""
    sql = f"SELECT id FROM pages WHERE serial IN (SELECT serial FROM prints WHERE {role} = ?)"
    return store.column(sql, (key,))


def pages_guessed_to_be(store: Store, role: Role) -> list[tuple[int, str]]:
    """Each page whose student or rater is in doubt, with the best guess."""
    rows = store.all("SELECT page, guess FROM doubts WHERE kind = ?", (role,))
    return [(page, guess) for page, guess in rows]


def places_of_file(store: Store, file: int) -> list[str]:
    return store.column("SELECT path FROM places WHERE file = ?", (file,))


def loose_backs_beside(store: Store, page: PageRecord) -> list[int]:
    """The backs just before and after a page that wait to be paired."""
    return store.column(
        """SELECT id FROM pages WHERE file = :file AND number IN (:number - 1, :number + 1)
           AND kind = 'back' AND fate = 'review' AND front IS NULL AND serial IS NULL""",
        vars(page),
    )


def free_texts(store: Store) -> set[str]:
    """File names, and what people typed as reasons and comments."""
    return {
        text
        for table, column, condition in FREE_TEXT
        for text in store.column(f"SELECT DISTINCT {column} FROM {table} WHERE {condition}")
    }


def reword(store: Store, old: str, new: str) -> None:
    for table, column, condition in FREE_TEXT:
        sql = f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ? AND {condition}"
        store.run(sql, (new, old))


def forget_listings(store: Store, role: Role, key: str) -> None:
    """The roster, and the pre-filled sheets, which stay known as an erased person's."""
    store.run("DELETE FROM people WHERE role = ? AND key = ?", (role, key))
    store.run(f"DELETE FROM expected WHERE {role} = ?", (key,))
    store.run(
        f"UPDATE prints SET {role} = '', {role}_text = '', erased = erased || ? WHERE {role} = ?",
        (f"{role} ", key),
    )
    if role == "student":
        store.run("DELETE FROM enrolment WHERE student = ?", (key,))


def scrub_file(store: Store) -> None:
    """Rewrites the file and empties its log, where deleted bytes would otherwise linger."""
    store.run("VACUUM")
    if store.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise StoreError(
            f"{store.path}: another program is reading the store, so its log may still hold the "
            "erased data; close that program and erase again."
        )
