package server_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
	"github.com/wirefreeze/wirefreeze/server"
)

const otherParserCommand = "other-parser"

// runOtherParser is a parser that leaves a file, to show that it ran.
func runOtherParser(trace string) error {
	if err := os.WriteFile(trace, nil, 0o600); err != nil {
		return err
	}
	return server.RunParser(os.Stdin, os.Stdout)
}

func TestUploadsGoToTheConfiguredParser(t *testing.T) {
	t.Parallel()
	trace := filepath.Join(t.TempDir(), "ran")
	config := servicekit.SQLite(t).Config()
	config.ParserProcess = []string{succeeds(os.Executable())(t), otherParserCommand, trace}
	s := servicekit.Start(t, config)
	s.Freeze(t, "shop", orderFirst)
	wantFindings(t, reportOn(t, s, "main", orderBroken), failed, "field-type-changed fails")
	if _, err := os.Stat(trace); err != nil {
		t.Errorf("another parser did the work: %v", err)
	}
}
