-- An environment stays known after its last application has gone.
CREATE TABLE environments (
    contract TEXT NOT NULL REFERENCES contracts (name),
    name     TEXT NOT NULL,
    PRIMARY KEY (contract, name)
);

-- Only live applications. The audit log has those that ended.
CREATE TABLE deployments (
    sequence    SERIAL_KEY,
    contract    TEXT NOT NULL,
    environment TEXT NOT NULL,
    name        TEXT NOT NULL,
    role        INTEGER NOT NULL,
    version     TEXT NOT NULL,
    digest      TEXT NOT NULL REFERENCES texts (digest),
    -- Full names, with spaces between them.
    uses        TEXT NOT NULL,
    author      TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    FOREIGN KEY (contract, environment) REFERENCES environments (contract, name)
);
CREATE INDEX deployments_by_name ON deployments (contract, environment, name);
