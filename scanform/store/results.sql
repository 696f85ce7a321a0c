-- Grading rules, the school's letterhead, issued results, and who changed them.

CREATE TABLE school (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    name TEXT NOT NULL,
    logo BLOB,
    paper TEXT NOT NULL
);

CREATE TABLE grading_rules (
    clerkship TEXT NOT NULL, -- case-folded
    form TEXT NOT NULL,
    rule TEXT NOT NULL, -- a GradingRule as JSON
    PRIMARY KEY (clerkship, form)
) WITHOUT ROWID;

-- Edition 1 is the issue and each amendment adds one; the highest is in force.
CREATE TABLE issued_results (
    rotation INTEGER NOT NULL REFERENCES rotations,
    form TEXT NOT NULL,
    edition INTEGER NOT NULL,
    results TEXT NOT NULL, -- a whole RotationResults as JSON, so that it never changes
    PRIMARY KEY (rotation, form, edition)
);

-- Changes that concern no one page: rules, letterhead, roster, rotations, waivers and issuing.
CREATE TABLE setup_log (
    id INTEGER PRIMARY KEY,
    operator TEXT NOT NULL,
    made_at TEXT NOT NULL,
    what TEXT NOT NULL,
    reason TEXT NOT NULL
);
