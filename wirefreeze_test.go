package wirefreeze_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze"
)

func TestOwnContractIsFrozen(t *testing.T) { wirefreeze.AssertFrozen(t, ".") }

// recorder is a test that may fail without failing this one.
type recorder struct {
	*testing.T
	failures string
}

func (r *recorder) Errorf(format string, args ...any) { r.failures += fmt.Sprintf(format, args...) }

const frozenOrder = "wirefreeze 1\npackage shop.v1\nmessage Order\nfield Order 1 id string\nfield Order 2 total int32\n"

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func order(fields string) string {
	return "syntax = \"proto3\";\npackage shop.v1;\nmessage Order { string id = 1; " + fields + " }\n"
}

func TestAssertFrozenFailsUnlessAllWasCheckedAndIsFrozen(t *testing.T) {
	for _, test := range []struct{ fields, frozen, want string }{
		{"int32 total = 2;", frozenOrder, ""},
		{"int32 total = 3;", frozenOrder, "Order.total was renumbered from 2 to 3"},
		{"int32 total = 2; bool paid = 3;", frozenOrder, "Not frozen: 1 safe change"},
		{"int32 total = 2;", "", "no frozen contract"},
		{"int32 total = ;", frozenOrder, "shop.proto:3:"},
	} {
		dir, r := t.TempDir(), &recorder{T: t}
		write(t, dir, "shop.proto", order(test.fields))
		if test.frozen != "" {
			write(t, dir, "frozen/shop.v1.wire", test.frozen)
		}
		if wirefreeze.AssertFrozen(r, dir); !strings.Contains(r.failures, test.want) || test.want == "" && r.failures != "" {
			t.Errorf("with %s the failure is %q, want %q", test.fields, r.failures, test.want)
		}
	}
}

func TestAnotherModuleUsesItThroughGit(t *testing.T) {
	if os.Getenv("WIREFREEZE_TEST_ALL") == "" {
		t.Skip("builds every dependency afresh; set WIREFREEZE_TEST_ALL")
	}
	const module = "github.com/wirefreeze/wirefreeze"
	repository, consumer := t.TempDir(), t.TempDir()
	var env []string
	run := func(dir, program string, args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	must := func(dir, program string, args ...string) string {
		out, err := run(dir, program, args...)
		if err != nil {
			t.Fatalf("%s %v: %v\n%s", program, args, err, out)
		}
		return strings.TrimSpace(out)
	}
	// The work tree becomes a repository of its own, so what is tested need not be committed.
	git := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "--git-dir", repository, "--work-tree", "."}
	must(repository, "git", "init", "-q", "--bare")
	must(".", "git", append(git, "add", ".")...)
	must(".", "git", append(git, "commit", "-qm", "snapshot")...)
	must(".", "git", append(git, "tag", "v0.0.1")...)

	// A module cache of its own keeps that version out of the user's.
	env = []string{
		"GOPROXY=file://" + filepath.ToSlash(must(".", "go", "env", "GOMODCACHE")) + "/cache/download," + must(".", "go", "env", "GOPROXY"),
		"GOMODCACHE=" + t.TempDir(), "GOFLAGS=-mod=mod -modcacherw", "GOPRIVATE=" + module, "GOSUMDB=off", "GOWORK=off", "GOTOOLCHAIN=local",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + filepath.ToSlash(repository) + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GIT_ALLOW_PROTOCOL=file",
	}
	write(t, consumer, "go.mod", "module example.com/shop\n\ngo 1.26\n\nrequire "+module+" v0.0.1\n")
	write(t, consumer, "shop_test.go", fmt.Sprintf("package shop\n\nimport (\n\"testing\"\n%q\n)\n\nfunc TestWire(t *testing.T) { wirefreeze.AssertFrozen(t, \".\") }\n", module))
	write(t, consumer, "frozen/shop.v1.wire", frozenOrder)
	write(t, consumer, "shop.proto", order("int32 total = 2;"))
	must(consumer, "go", "test", "-trimpath", ".")

	// Without -count=1, this also shows that the test cache notices the edit.
	write(t, consumer, "shop.proto", order("int32 total = 3;"))
	out, err := run(consumer, "go", "test", "-trimpath", ".")
	for _, want := range []string{"shop_test.go:8:", "shop.proto:3:32: breaking: shop.v1.Order.total was renumbered from 2 to 3", "Give total number 2 again."} {
		if err == nil || !strings.Contains(out, want) {
			t.Errorf("want a failure with %q, got %v:\n%s", want, err, out)
		}
	}
}
