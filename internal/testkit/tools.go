package testkit

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Missing skips a test for lack of a tool or a server. With
// WIREFREEZE_TEST_ALL set, as in CI, it fails the test instead.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("WIREFREEZE_TEST_ALL") != "" {
		t.Fatalf("WIREFREEZE_TEST_ALL is set, and this test needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// NeedTool returns the path of a program on PATH, or calls Missing.
func NeedTool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" on PATH")
	}
	return path
}

// NeedProtoc is NeedTool for a protoc that reads editions.
func NeedProtoc(t testing.TB) {
	t.Helper()
	version, err := exec.CommandContext(t.Context(), NeedTool(t, "protoc"), "--version").Output()
	if err != nil || strings.HasPrefix(string(version), "libprotoc 3.") || string(version) < "libprotoc 33" {
		Missing(t, "protoc 33 or later")
	}
}
