-- Times are microseconds since 1970. Messages are in the binary wire format of
-- contracts/, which frozen/ keeps readable. SERIAL_KEY is spelled per database.

CREATE TABLE contracts (
    name       TEXT PRIMARY KEY,
    policy     BYTEA NOT NULL,
    created_at BIGINT NOT NULL
);

-- The frozen text of one package, or a list of such texts, gzipped, under the
-- SHA-256 of the plain text.
CREATE TABLE texts (
    digest TEXT PRIMARY KEY,
    body   BYTEA NOT NULL
);

CREATE TABLE revisions (
    contract   TEXT NOT NULL REFERENCES contracts (name),
    number     BIGINT NOT NULL,
    line       TEXT NOT NULL,
    parent     BIGINT NOT NULL,
    digest     TEXT NOT NULL REFERENCES texts (digest),
    breaking   INTEGER NOT NULL,
    risky      INTEGER NOT NULL,
    safe       INTEGER NOT NULL,
    author     TEXT NOT NULL,
    repository TEXT NOT NULL,
    commit_id  TEXT NOT NULL,
    branch     TEXT NOT NULL,
    ci_url     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (contract, number),
    -- A line never forks.
    UNIQUE (contract, line, parent)
);

CREATE TABLE lines (
    contract   TEXT NOT NULL,
    name       TEXT NOT NULL,
    head       BIGINT NOT NULL,
    base       BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (contract, name),
    FOREIGN KEY (contract, head) REFERENCES revisions (contract, number)
);

CREATE TABLE checks (
    sequence   SERIAL_KEY,
    id         TEXT NOT NULL UNIQUE,
    contract   TEXT NOT NULL,
    line       TEXT NOT NULL,
    revision   BIGINT NOT NULL,
    passed     BOOLEAN NOT NULL,
    -- Whether a safe change fails, which no approval can alter.
    safe_fails BOOLEAN NOT NULL,
    breaking   INTEGER NOT NULL,
    risky      INTEGER NOT NULL,
    safe       INTEGER NOT NULL,
    author     TEXT NOT NULL,
    repository TEXT NOT NULL,
    commit_id  TEXT NOT NULL,
    branch     TEXT NOT NULL,
    ci_url     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    -- Gzipped, and without approvals.
    report     BYTEA NOT NULL
);
CREATE INDEX checks_by_contract ON checks (contract, sequence);
CREATE INDEX checks_by_head ON checks (contract, line, revision, sequence);
CREATE INDEX checks_by_age ON checks (created_at);

-- The findings of a check that fail unless they are approved.
CREATE TABLE findings (
    check_id TEXT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    digest   TEXT NOT NULL,
    id       TEXT NOT NULL,
    short_id TEXT NOT NULL,
    rule     TEXT NOT NULL,
    title    TEXT NOT NULL,
    verdict  INTEGER NOT NULL,
    PRIMARY KEY (check_id, digest)
);
CREATE INDEX findings_by_id ON findings (short_id);

CREATE TABLE approvals (
    sequence   SERIAL_KEY,
    contract   TEXT NOT NULL REFERENCES contracts (name),
    line       TEXT NOT NULL,
    -- The whole digest, since an ID is short enough to be forged.
    digest     TEXT NOT NULL,
    finding_id TEXT NOT NULL,
    rule       TEXT NOT NULL,
    title      TEXT NOT NULL,
    reason     TEXT NOT NULL,
    approver   TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    -- Zero while it is open. A revoked one is deleted; the audit log keeps it.
    used_by    BIGINT NOT NULL,
    UNIQUE (contract, line, digest, used_by)
);

CREATE TABLE tokens (
    sequence   SERIAL_KEY,
    name       TEXT NOT NULL,
    hash       TEXT NOT NULL UNIQUE,
    role       INTEGER NOT NULL,
    -- Patterns, with spaces between them.
    contracts  TEXT NOT NULL,
    creator    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);
CREATE UNIQUE INDEX live_tokens ON tokens (name) WHERE revoked_at IS NULL;

CREATE TABLE sessions (
    hash       TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL REFERENCES tokens (hash),
    expires_at BIGINT NOT NULL
);

CREATE TABLE audit (
    sequence   SERIAL_KEY,
    created_at BIGINT NOT NULL,
    actor      TEXT NOT NULL,
    action     INTEGER NOT NULL,
    contract   TEXT NOT NULL,
    detail     TEXT NOT NULL
);
CREATE INDEX audit_by_contract ON audit (contract, sequence);
