package wirefreeze_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze"
)

func TestOwnContractIsFrozen(t *testing.T) { wirefreeze.AssertFrozen(t, ".") }

// recorder collects the failures of a test, so that they do not fail the real one.
type recorder struct {
	*testing.T
	failures string
}

func (r *recorder) Errorf(format string, args ...any) { r.failures += fmt.Sprintf(format, args...) }

const frozenOrder = `wirefreeze 1
package shop.v1
message Order
field Order 1 id string
field Order 2 total int32
`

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
	tests := []struct {
		fields, frozen string
		// want is part of the failure, or empty if there must be none.
		want string
	}{
		{fields: "int32 total = 2;", frozen: frozenOrder},
		{fields: "int32 total = 3;", frozen: frozenOrder, want: "Order.total was renumbered from 2 to 3"},
		{fields: "int32 total = 2; bool paid = 3;", frozen: frozenOrder, want: "Not frozen: 1 safe change"},
		{fields: "int32 total = 2;", want: "no frozen contract"},
		{fields: "int32 total = ;", frozen: frozenOrder, want: "shop.proto:3:"},
	}
	for _, test := range tests {
		dir := t.TempDir()
		write(t, dir, "shop.proto", order(test.fields))
		if test.frozen != "" {
			write(t, dir, "frozen/shop.v1.wire", test.frozen)
		}
		r := &recorder{T: t}
		wirefreeze.AssertFrozen(r, dir)
		if test.want == "" && r.failures != "" {
			t.Errorf("with %s there is the failure %q, want none", test.fields, r.failures)
		}
		if !strings.Contains(r.failures, test.want) {
			t.Errorf("with %s the failure is %q, want %q", test.fields, r.failures, test.want)
		}
	}
}

func TestAReportKeepsEveryFindingAndAddsTheGroups(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "shop.proto", order("bool gift = 2; int32 total = 3; bool paid = 9;"))
	write(t, dir, "frozen/shop.v1.wire", frozenOrder)
	r, err := wirefreeze.Check(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Findings) != 3 || len(r.Groups) != 1 {
		t.Fatalf("the findings are %v, and the groups %v", r.Findings, r.Groups)
	}
	group := r.Groups[0]
	if group.Kind != "field-inserted" || !slices.Equal(group.Findings, r.Findings[:2]) {
		t.Errorf("the group is %+v", group)
	}
	if r.Findings[0].GroupID != group.ID || r.Findings[2].GroupID != "" {
		t.Errorf("the findings are %+v", r.Findings)
	}
}

func TestAssertFrozenWithBaseFailsForABreakThatWasFrozenAgain(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "shop.proto", order("int32 total = 2;"))
	write(t, dir, "frozen/shop.v1.wire", frozenOrder)
	repository := runner{t: t, dir: dir}
	repository.mustRun("git", "init", "-q")
	repository.mustRun("git", "add", ".")
	repository.mustRun("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "frozen")
	wirefreeze.AssertFrozenWithBase(t, dir, "HEAD")

	write(t, dir, "shop.proto", order("sint32 total = 2;"))
	write(t, dir, "frozen/shop.v1.wire", strings.Replace(frozenOrder, "int32", "sint32", 1))
	wirefreeze.AssertFrozen(t, dir)
	r := &recorder{T: t}
	wirefreeze.AssertFrozenWithBase(r, dir, "HEAD")
	for _, want := range []string{"Order.total changed from int32 to sint32", "wirefreeze freeze --base HEAD"} {
		if !strings.Contains(r.failures, want) {
			t.Errorf("the failure is %q, want %q in it", r.failures, want)
		}
	}
}

const modulePath = "github.com/wirefreeze/wirefreeze"

const consumerTest = `package shop

import (
	"testing"
	"` + modulePath + `"
)

func TestWire(t *testing.T) { wirefreeze.AssertFrozen(t, ".") }
`

func TestAnotherModuleUsesItThroughGit(t *testing.T) {
	if os.Getenv("WIREFREEZE_TEST_ALL") == "" {
		t.Skip("builds every dependency afresh; set WIREFREEZE_TEST_ALL")
	}
	repository := publishWorkTree(t, "v0.0.1")
	consumer := runner{t: t, dir: t.TempDir(), env: fetchFrom(t, repository)}
	write(t, consumer.dir, "go.mod", "module example.com/shop\n\ngo 1.26\n\nrequire "+modulePath+" v0.0.1\n")
	write(t, consumer.dir, "shop_test.go", consumerTest)
	write(t, consumer.dir, "frozen/shop.v1.wire", frozenOrder)
	write(t, consumer.dir, "shop.proto", order("int32 total = 2;"))
	consumer.mustRun("go", "test", "-trimpath", ".")

	// Without -count=1, this also shows that the test cache notices the edit.
	write(t, consumer.dir, "shop.proto", order("int32 total = 3;"))
	out, err := consumer.run("go", "test", "-trimpath", ".")
	wanted := []string{
		"shop_test.go:8:",
		"shop.proto:3:32: breaking: shop.v1.Order.total was renumbered from 2 to 3",
		"Give total number 2 again.",
	}
	for _, want := range wanted {
		if err == nil || !strings.Contains(out, want) {
			t.Errorf("want a failure with %q, got %v:\n%s", want, err, out)
		}
	}
}

// publishWorkTree commits the work tree to a new repository under a tag, and
// returns the repository. What is tested then need not be committed here.
func publishWorkTree(t *testing.T, tag string) string {
	t.Helper()
	repository := t.TempDir()
	runner{t: t, dir: repository}.mustRun("git", "init", "-q", "--bare")
	options := []string{
		"-c", "user.name=Test",
		"-c", "user.email=test@example.com",
		"--git-dir", repository,
		"--work-tree", ".",
	}
	here := runner{t: t, dir: "."}
	here.mustRun("git", append(options, "add", ".")...)
	here.mustRun("git", append(options, "commit", "-qm", "snapshot")...)
	here.mustRun("git", append(options, "tag", tag)...)
	return repository
}

// fetchFrom returns the variables that make Go fetch this module from a local repository.
func fetchFrom(t *testing.T, repository string) []string {
	t.Helper()
	here := runner{t: t, dir: "."}
	downloaded := "file://" + filepath.ToSlash(here.mustRun("go", "env", "GOMODCACHE")) + "/cache/download"
	return []string{
		"GOPROXY=" + downloaded + "," + here.mustRun("go", "env", "GOPROXY"),
		"GOMODCACHE=" + t.TempDir(), // This keeps the test's version out of the user's cache.
		"GOFLAGS=-mod=mod -modcacherw",
		"GOPRIVATE=" + modulePath,
		"GOSUMDB=off",
		"GOWORK=off",
		"GOTOOLCHAIN=local",
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + filepath.ToSlash(repository) + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + modulePath,
		"GIT_ALLOW_PROTOCOL=file",
	}
}

// runner runs programs in a folder, with further environment variables.
type runner struct {
	t   *testing.T
	dir string
	env []string
}

func (r runner) run(program string, args ...string) (string, error) {
	cmd := exec.CommandContext(r.t.Context(), program, args...)
	cmd.Dir = r.dir
	cmd.Env = append(os.Environ(), r.env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (r runner) mustRun(program string, args ...string) string {
	r.t.Helper()
	out, err := r.run(program, args...)
	if err != nil {
		r.t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return strings.TrimSpace(out)
}
