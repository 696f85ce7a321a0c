-- Version 1 of the record. People are referred to by their canonical ID, times are ISO 8601 UTC.

CREATE TABLE store (
    revision INTEGER NOT NULL, -- grows with every change, so results can be cached
    salt BLOB NOT NULL,
    backed_up_at TEXT
);
INSERT INTO store (revision, salt) VALUES (0, randomblob(16));

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- The roster ---------------------------------------------------------------------------------

CREATE TABLE people (
    role TEXT NOT NULL CHECK (role IN ('student', 'rater')),
    key TEXT NOT NULL,
    id TEXT NOT NULL, -- as the roster spells it, or else as first seen
    name TEXT NOT NULL DEFAULT '',
    type TEXT NOT NULL DEFAULT '',
    site TEXT NOT NULL DEFAULT '',
    on_roster INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (role, key)
) WITHOUT ROWID;
CREATE INDEX people_on_roster ON people (role) WHERE on_roster;

-- Salted digests of erased IDs, so that their sheets are not taken in again.
CREATE TABLE erased (digest BLOB PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE rotations (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL, -- empty for the one that sheets without a rotation share
    clerkship TEXT NOT NULL DEFAULT '',
    number TEXT UNIQUE,
    starts TEXT,
    ends TEXT,
    set_up INTEGER NOT NULL DEFAULT 0 -- by a person, not merely seen on a sheet
);

CREATE TABLE enrolment (
    student TEXT NOT NULL,
    rotation INTEGER NOT NULL REFERENCES rotations,
    PRIMARY KEY (student, rotation)
) WITHOUT ROWID;
CREATE INDEX enrolment_by_rotation ON enrolment (rotation);

CREATE TABLE expected (
    rotation INTEGER NOT NULL REFERENCES rotations,
    student TEXT NOT NULL,
    rater TEXT NOT NULL,
    waived_by TEXT,
    waived_at TEXT,
    waived_because TEXT,
    PRIMARY KEY (rotation, student, rater)
) WITHOUT ROWID;

-- Forms --------------------------------------------------------------------------------------

-- Templates that share a name and their scored items are one form, and are scored together.
CREATE TABLE forms (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, scoring TEXT NOT NULL UNIQUE);

CREATE TABLE templates (
    key TEXT PRIMARY KEY,
    form INTEGER NOT NULL REFERENCES forms,
    rank INTEGER NOT NULL, -- the highest is tried first
    on_paper INTEGER NOT NULL,
    archive BLOB NOT NULL
);

-- Pre-filled sheets. The 2D code holds only the serial.
CREATE TABLE prints (
    serial TEXT PRIMARY KEY,
    student TEXT NOT NULL,
    rater TEXT NOT NULL,
    rotation INTEGER NOT NULL REFERENCES rotations,
    student_text TEXT NOT NULL,
    rater_text TEXT NOT NULL,
    erased TEXT NOT NULL -- the roles whose person was erased since
) WITHOUT ROWID;

-- What came in, and what the machine read ----------------------------------------------------

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    taken_at TEXT NOT NULL,
    batch_rotation INTEGER REFERENCES rotations, -- from --rotation
    folder_rotation INTEGER REFERENCES rotations,
    tried TEXT NOT NULL DEFAULT '', -- keys of the templates that it was matched against
    has_form INTEGER NOT NULL DEFAULT 1,
    lacks_backs INTEGER NOT NULL DEFAULT 0,
    has_erasures INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX files_without_form ON files (id) WHERE NOT has_form;
CREATE INDEX files_without_backs ON files (id) WHERE lacks_backs;

CREATE TABLE places (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files,
    path TEXT NOT NULL,
    UNIQUE (file, path)
);

CREATE TABLE refusals (path TEXT PRIMARY KEY, reason TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE watched_folders (path BLOB PRIMARY KEY) WITHOUT ROWID;

-- Files that a watcher lately moved to done/, as they were when read: a writer may add to them.
CREATE TABLE shelved (
    path TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    shelved_at REAL NOT NULL
) WITHOUT ROWID;

-- A page of a scan, or a row of an imported table. A sheet has the number of its front page.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files,
    number INTEGER NOT NULL,
    scanned INTEGER NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('front', 'back', 'blank', 'rejected', 'erased')),
    rejection TEXT NOT NULL DEFAULT '',
    serial TEXT,
    picture BLOB, -- digest of its image, to know the same page in another file
    neighbour INTEGER REFERENCES pages, -- a back's front, going by the order in the file
    between_fronts INTEGER NOT NULL DEFAULT 0,
    -- The rest is derived from readings, corrections and the roster.
    fate TEXT NOT NULL CHECK
        (fate IN ('counted', 'review', 'duplicate', 'blank', 'excluded', 'rejected')),
    reason TEXT NOT NULL DEFAULT '',
    front INTEGER REFERENCES pages,
    unsigned INTEGER NOT NULL DEFAULT 0,
    version INTEGER NOT NULL DEFAULT 0,
    UNIQUE (file, number)
);
CREATE INDEX pages_by_fate ON pages (scanned, fate);
CREATE INDEX pages_by_file ON pages (file, fate);
CREATE INDEX pages_by_serial ON pages (serial) WHERE serial IS NOT NULL;
CREATE INDEX pages_by_picture ON pages (picture) WHERE picture IS NOT NULL;
CREATE INDEX pages_by_front ON pages (front) WHERE front IS NOT NULL;
CREATE INDEX pages_by_neighbour ON pages (neighbour) WHERE neighbour IS NOT NULL;
CREATE INDEX pages_unsigned ON pages (fate, front) WHERE unsigned;

CREATE TABLE images (page INTEGER PRIMARY KEY REFERENCES pages, jpeg BLOB NOT NULL);

-- Never updated: reading a page again adds a row, and the latest counts.
CREATE TABLE readings (
    id INTEGER PRIMARY KEY,
    page INTEGER NOT NULL REFERENCES pages,
    template TEXT NOT NULL REFERENCES templates,
    read_at TEXT NOT NULL,
    ink TEXT NOT NULL, -- JSON
    placement BLOB NOT NULL
);
CREATE INDEX readings_by_page ON readings (page);

-- How many digits raters bubble, to notice a short number where there is no roster.
CREATE TABLE id_lengths (
    form INTEGER NOT NULL REFERENCES forms,
    role TEXT NOT NULL,
    digits INTEGER NOT NULL,
    sheets INTEGER NOT NULL,
    PRIMARY KEY (form, role, digits)
) WITHOUT ROWID;

-- What people decided. Undoing is a further change -------------------------------------------

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    operator TEXT NOT NULL,
    made_at TEXT NOT NULL,
    reason TEXT NOT NULL,
    undoes INTEGER UNIQUE REFERENCES changes ON DELETE CASCADE
);

CREATE TABLE corrections (
    page INTEGER NOT NULL REFERENCES pages,
    change INTEGER NOT NULL REFERENCES changes,
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    for_student TEXT, -- set where the value holds only while the page is this student's
    PRIMARY KEY (page, change, field)
) WITHOUT ROWID;
CREATE INDEX corrections_by_change ON corrections (change);

CREATE VIEW standing_corrections AS
SELECT page, change, field,
    iif(for_student IS NULL
        OR for_student = (SELECT student FROM page_students WHERE id = corrections.page),
        value, '') AS value
FROM corrections
WHERE NOT EXISTS (SELECT 1 FROM changes WHERE changes.undoes = corrections.change);

-- Derived ------------------------------------------------------------------------------------

CREATE TABLE sheets (
    page INTEGER PRIMARY KEY REFERENCES pages,
    template TEXT NOT NULL REFERENCES templates,
    form INTEGER NOT NULL REFERENCES forms,
    student TEXT, -- these four are NULL while in doubt
    rater TEXT,
    rotation INTEGER REFERENCES rotations,
    station TEXT,
    purpose TEXT NOT NULL, -- 'final', or the box that keeps it out of the score
    counted INTEGER NOT NULL,
    marks TEXT NOT NULL, -- labels in the order of the template's items
    lowest_points REAL,
    grade_points REAL,
    paper TEXT, -- whom it names, going by the machine alone
    duplicate_of INTEGER REFERENCES pages
);
CREATE INDEX sheets_by_student ON sheets (student, rater, rotation);
CREATE INDEX sheets_by_rater ON sheets (rater);
CREATE INDEX sheets_by_rotation
ON sheets (rotation, counted, purpose, student, form, rater, lowest_points);
CREATE INDEX sheets_by_paper ON sheets (paper) WHERE paper IS NOT NULL;
CREATE INDEX sheets_by_original ON sheets (duplicate_of) WHERE duplicate_of IS NOT NULL;

-- Whose report a page bears on: a back goes with its front, and a rescan with its original.
CREATE VIEW page_students AS
SELECT pages.id, original.student FROM pages
JOIN sheets AS own ON own.page = coalesce(pages.front, pages.id)
JOIN sheets AS original ON original.page = coalesce(own.duplicate_of, own.page);

CREATE TABLE doubts (
    page INTEGER NOT NULL REFERENCES pages,
    place INTEGER NOT NULL,
    kind TEXT NOT NULL,
    field TEXT NOT NULL,
    guess TEXT NOT NULL,
    reason TEXT NOT NULL,
    other INTEGER REFERENCES pages,
    PRIMARY KEY (page, place)
) WITHOUT ROWID;
CREATE INDEX doubts_by_other ON doubts (other) WHERE other IS NOT NULL;
