package load_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// folderWith returns a new folder with some files, and with a source of its own.
func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	files["own.proto"] = `syntax = "proto3"; message Own {}`
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func loadVendored(t *testing.T, text string) (*shape.Contract, error) {
	t.Helper()
	return testkit.TryLoad(t, folderWith(t, map[string]string{"acme/vendor/v1/v.proto": text}))
}

func TestThePackageDecidesWhetherAVendoredFileIsAnInput(t *testing.T) {
	for _, test := range []struct {
		name, start string
		isInput     bool
	}{
		{"large", "package acme.vendor.v1;" + strings.Repeat("// filler\n", textfile.MiB/5), true},
		{"CRLF", "syntax = \"proto3\";\r\npackage acme.vendor.v1;\r\n", true},
		{"byte order mark", "\uFEFFpackage vendor;", true},
		{"comment before", "/* ours */ package acme.vendor.v1;", true},
		{"comments within", "package /* a */ acme.vendor.v1 // b\n;", true},
		{"spaces within", "package acme . vendor\n.v1;", true},
		{"after a string", `option go_package = 'a//b/*"'; package acme.vendor.v1;`, true},
		{"after a field", "message package { optional .acme.vendor.package p = 1; } package acme.vendor;", true},
		{"only in a comment", "/*\npackage acme.vendor.v1;\n*/ package pay;", false},
		{"only in a string", `option go_package = "; package vendor;"; package pay;`, false},
		{"a longer word", "package acme.vendors.v1;", false},
		{"somebody else's syntax error", "package pay; vendor {{", false},
	} {
		t.Run(test.name, func(t *testing.T) {
			contract, err := loadVendored(t, test.start+" message Supplier {}")
			if err != nil {
				t.Fatal(err)
			}
			found := false
			for name := range contract.Messages {
				found = found || strings.HasSuffix(string(name), ".Supplier")
			}
			if found != test.isInput {
				t.Errorf("it is an input: %t, want %t", found, test.isInput)
			}
		})
	}
}

func TestAFaultInAFileAboutVendorsIsReported(t *testing.T) {
	_, err := loadVendored(t, "package acme.vendor.v1\nmessage Supplier {}")
	if fault, ok := errors.AsType[*shape.Error](err); !ok || fault.Pos.File != "acme/vendor/v1/v.proto" {
		t.Errorf("a missing semicolon gives %v", err)
	}
	_, err = loadVendored(t, "package acme.vendor.v1;"+strings.Repeat(" ", parse.MaxFileSize))
	if !errors.Is(err, textfile.ErrTooLarge) {
		t.Errorf("a file past the limit gives %v", err)
	}
}
