package export_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
	"github.com/wirefreeze/wirefreeze/internal/witness/rebuild/export"
)

// exported returns the folder to which a contract was written.
func exported(t *testing.T, c *shape.Contract) string {
	t.Helper()
	dir := t.TempDir()
	if _, err := export.Write(c, dir, nil); err != nil {
		t.Fatal(err)
	}
	return dir
}

func wantSame(t *testing.T, got, want *shape.Contract) {
	t.Helper()
	gotText := lockfile.Format(got).Join()
	wantText := lockfile.Format(want).Join()
	if gotText != wantText {
		t.Errorf("got\n%s\nwant\n%s", gotText, wantText)
	}
}

func TestLegalFilesKeepTheirShapes(t *testing.T) {
	for _, path := range testkit.Testdata(t, "legal/*.proto") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			contract := testkit.Load(t, filepath.Dir(path), filepath.Base(path))
			dir := exported(t, contract)
			wantSame(t, testkit.Load(t, dir), contract)

			t.Run("protoc", func(t *testing.T) {
				testkit.NeedProtoc(t)
				args := append([]string{"--include_imports", "-o", "set.pb"}, testkit.ProtoFiles(t, dir)...)
				cmd := exec.CommandContext(t.Context(), "protoc", args...)
				cmd.Dir = dir
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
				wantSame(t, testkit.Load(t, dir, "set.pb"), contract)
			})
		})
	}
}

func TestAnEditionReservesOnlyIdentifiers(t *testing.T) {
	contract := testkit.Compile(t, `syntax = "proto2";
		message M { reserved "a b", "c"; }
		enum E { A = 1; reserved "", "D"; }`)
	again := testkit.Load(t, exported(t, contract))
	names := slices.Concat(again.Messages["M"].Reserved.Names, again.Enums["E"].Reserved.Names)
	if !slices.Equal(names, []string{"c", "D"}) {
		t.Errorf("the export reserves %q", names)
	}
	if !contract.Messages["M"].Reserved.HasName("a b") {
		t.Error("exporting changed the contract")
	}
}
