//go:build linux

package cli_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func repeated(head, part string, times int, tail ...string) func(path string) error {
	return func(path string) error {
		return os.WriteFile(path, []byte(head+strings.Repeat(part, times)+strings.Join(tail, "")), 0o666)
	}
}

func gigabyte(path string) error {
	return errors.Join(os.WriteFile(path, nil, 0o666), os.Truncate(path, 1<<30))
}

// bomb is a part, many times over, in each of some gzip members.
func bomb(head, part string, members int) func(path string) error {
	pack := func(text string) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
		return packed.Bytes()
	}
	return func(path string) error {
		return os.WriteFile(path, append(pack(head), bytes.Repeat(pack(strings.Repeat(part, 1<<20/len(part))), members)...), 0o666)
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	const million, proto3 = 1_000_000, `syntax = "proto3"; `
	long := strings.Repeat("n", million)
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for level := '1'; level <= '9'; level++ {
		laughs += "a" + string(level) + ": &a" + string(level) + " [" + strings.Repeat("*a"+string(level-1)+", ", 9) + "]\n"
	}
	for _, test := range []struct {
		name, file string
		write      func(path string) error
		want       string
	}{
		{"nested messages", "x.proto", repeated(proto3, "message M {", million), "limit of 100"},
		{"bare braces", "x.proto", repeated(proto3, "{", million), "limit of 100"},
		{"prefixes", "x.proto", repeated(proto3+"message M { ", "repeated ", million), "limit of 10000 tokens"},
		{"an option's path", "x.proto", repeated(proto3+"option (o)", ".r", million), "limit of 10000 tokens"},
		{"a long name", "x.proto", repeated(proto3+"message "+long+" {", "message M {}", 20_000, "}"), "limit of 1000 bytes"},
		{"a huge source", "x.proto", gigabyte, "limit of 16 MiB"},
		{"a pipe", "x.proto", func(path string) error { return syscall.Mkfifo(path, 0o666) }, "not a regular file"},
		{"a link to itself", "x.proto", func(path string) error { return os.Symlink("x.proto", path) }, "symbolic links"},
		{"a huge frozen file", "x.wire", gigabyte, "limit of 64 MiB"},
		{"a long frozen name", "x.wire", repeated("wirefreeze 1\npackage "+long+"\n", "rpc S.G(M) returns (M)\n", 100_000), "limit of 1000 bytes"},
		{"a huge set", "x.binpb", gigabyte, "limit of 128 MiB"},
		{"a gzip bomb", "x.binpb.gz", bomb("", "\x00", 10_000), "limit of 128 MiB"},
		{"a bomb of files", "x.binpb.gz", bomb("", "\x0a\x00", 20), "limit of 100000"},
		{"a bomb of messages", "x.binpb.gz", bomb("\x0a\x80\x80\x80\x20", "\x22\x00", 64), "limit of 16 MiB"},
		{"nested JSON", "x.json", repeated("", "[", million), "max depth"},
		{"huge settings", "wirefreeze.yaml", gigabyte, "limit of 1 MiB"},
		{"nested settings", "wirefreeze.yaml", repeated("roots: ", "[", 500_000), "depth"},
		{"aliases", "buf.yaml", repeated(laughs+"modules: *a9\n", "", 0), "buf.yaml"},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir := t.TempDir()
			if err := test.write(filepath.Join(dir, test.file)); err != nil {
				t.Fatal(err)
			}
			cmd := exec.CommandContext(t.Context(), "wirefreeze", "show", test.file)
			if cmd.Dir = dir; strings.HasSuffix(test.file, ".yaml") {
				cmd.Args = cmd.Args[:2]
			}
			out, _ := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != 2 || !bytes.Contains(out, []byte(test.want)) || bytes.Contains(out, []byte("goroutine")) || len(out) > 10_000 {
				t.Errorf("exit code %d, want 2 and %q in: %.600s", cmd.ProcessState.ExitCode(), test.want, out)
			}
			t.Logf("%v of processor time, at most %d MiB", cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime(), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
		})
	}
}

func TestALoopOfLinksIsHarmless(t *testing.T) {
	dir := sourceFolder(t, servedShop)
	if err := errors.Join(os.Symlink(".", filepath.Join(dir, "here")), os.Symlink("a", filepath.Join(dir, "b")), os.Symlink("b", filepath.Join(dir, "a"))); err != nil {
		t.Fatal(err)
	}
	wantRun(t, dir, 0, []string{"freeze"}, "2 rpcs, 3 messages")
}
