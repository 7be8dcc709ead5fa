package testkit

import (
	"fmt"
	"os"
	"os/exec"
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
	output, err := exec.CommandContext(t.Context(), NeedTool(t, "protoc"), "--version").Output()
	var major int
	_, scanErr := fmt.Sscanf(string(output), "libprotoc %d", &major)
	if err != nil || scanErr != nil || major < 33 {
		Missing(t, "protoc 33 or later")
	}
}
