package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"strings"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// SchemaVersion is the number of migrations. A released one is never edited.
const SchemaVersion = 2

// Migration N is NNNN.sql, then NNNN.sqlite.sql or NNNN.postgres.sql if it exists.
//
//go:embed migrations
var migrations embed.FS

// Goose has no lock for SQLite, so there a migration looks again once it holds
// the write lock.
var errOvertaken = errors.New("another process has applied this migration")

func migrate(ctx context.Context, dialect goose.Dialect, db *sql.DB, target int64) error {
	name, serialKey := "sqlite", "INTEGER PRIMARY KEY AUTOINCREMENT"
	options := []goose.ProviderOption{goose.WithDisableGlobalRegistry(true)}
	if dialect == goose.DialectPostgres {
		name, serialKey = "postgres", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
		if err != nil {
			return err
		}
		options = append(options, goose.WithSessionLocker(locker))
	}
	for version := int64(1); version <= target; version++ {
		common, err := migrations.ReadFile(fmt.Sprintf("migrations/%04d.sql", version))
		if err != nil {
			return err
		}
		own, _ := migrations.ReadFile(fmt.Sprintf("migrations/%04d.%s.sql", version, name))
		up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			var applied bool
			if err := tx.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM "+goose.DefaultTablename+" WHERE version_id = $1)", version).Scan(&applied); err != nil {
				return err
			} else if applied {
				return errOvertaken
			}
			_, err := tx.ExecContext(ctx, strings.ReplaceAll(string(common)+string(own), "SERIAL_KEY", serialKey))
			return err
		}}
		options = append(options, goose.WithGoMigrations(goose.NewGoMigration(version, up, nil)))
	}
	provider, err := goose.NewProvider(dialect, db, nil, options...)
	if err != nil {
		return err
	}
	for err = errOvertaken; errors.Is(err, errOvertaken); {
		_, err = provider.Up(ctx)
	}
	if err != nil {
		return err
	}
	version, err := provider.GetDBVersion(ctx)
	if err == nil && version > target {
		return fmt.Errorf("its schema has version %d, and this wirefreeze knows only up to %d: upgrade wirefreeze", version, target)
	}
	return err
}
