//go:build unix

package cli_test

import (
	"net"
	"testing"
)

func TestEachReportThatFailsHasItsOwnError(t *testing.T) {
	dir := sourceFolder(t, servedShop)
	t.Chdir(dir)
	// A socket is not probed before the run, and cannot be opened after it.
	for _, name := range []string{"a", "b"} {
		socket, err := net.Listen("unix", name)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = socket.Close() })
	}
	args := []string{"diff", ".", ".", "--report", "json=a", "--report", "junit=b"}
	wantRun(t, dir, 2, args, "error: --report json=a: ", "error: --report junit=b: ")
}
