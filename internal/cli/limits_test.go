//go:build linux

package cli_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// inputWriter creates an input at a path.
type inputWriter func(path string) error

// repeated writes a part many times over, between a head and a tail.
func repeated(head, part string, times int, tail string) inputWriter {
	return func(path string) error {
		return os.WriteFile(path, []byte(head+strings.Repeat(part, times)+tail), 0o666)
	}
}

// gigabyte writes a sparse file, which takes no room on the disk.
func gigabyte(path string) error {
	return errors.Join(os.WriteFile(path, nil, 0o666), os.Truncate(path, 1<<30))
}

func namedPipe(path string) error { return syscall.Mkfifo(path, 0o666) }

func linkToItself(path string) error { return os.Symlink(filepath.Base(path), path) }

// bomb writes a small gzip file that unpacks to a head, and then to so many
// mebibytes of a part. Each mebibyte is a gzip member, so it is packed only once.
func bomb(head, part string, mebibytes int) inputWriter {
	return func(path string) error {
		mebibyte := gzipped(strings.Repeat(part, 1<<20/len(part)))
		body := bytes.Repeat(mebibyte, mebibytes)
		return os.WriteFile(path, append(gzipped(head), body...), 0o666)
	}
}

func gzipped(text string) []byte {
	var packed bytes.Buffer // Writing to it cannot fail.
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.Bytes()
}

// aliasBomb writes YAML in which each list names the one before it nine times.
func aliasBomb(path string) error {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for level := 1; level <= 9; level++ {
		alias := fmt.Sprintf("*a%d, ", level-1)
		text += fmt.Sprintf("a%d: &a%d [%s]\n", level, level, strings.Repeat(alias, 9))
	}
	return os.WriteFile(path, []byte(text+"modules: *a9\n"), 0o666)
}

func TestInputPastALimitIsRefused(t *testing.T) {
	const million = 1_000_000
	const proto3 = `syntax = "proto3"; `
	// These are parts of a descriptor set, in the binary encoding.
	const (
		emptyFile       = "\x0a\x00"
		emptyMessage    = "\x22\x00"
		startOfHugeFile = "\x0a\x80\x80\x80\x20" // It announces 64 MiB.
	)
	longName := strings.Repeat("n", million)
	tests := []struct {
		name, file string
		write      inputWriter
		want       string
	}{
		{
			name:  "nested messages",
			file:  "x.proto",
			write: repeated(proto3, "message M {", million, ""),
			want:  "limit of 100",
		},
		{name: "bare braces", file: "x.proto", write: repeated(proto3, "{", million, ""), want: "limit of 100"},
		{
			name:  "prefixes",
			file:  "x.proto",
			write: repeated(proto3+"message M { ", "repeated ", million, ""),
			want:  "limit of 10000 tokens",
		},
		{
			name:  "an option's path",
			file:  "x.proto",
			write: repeated(proto3+"option (o)", ".r", million, ""),
			want:  "limit of 10000 tokens",
		},
		{
			name:  "a long name",
			file:  "x.proto",
			write: repeated(proto3+"message "+longName+" {", "message M {}", 20_000, "}"),
			want:  "limit of 1000 bytes",
		},
		{name: "a huge source", file: "x.proto", write: gigabyte, want: "limit of 16 MiB"},
		{name: "a pipe", file: "x.proto", write: namedPipe, want: "not a regular file"},
		{name: "a link to itself", file: "x.proto", write: linkToItself, want: "symbolic links"},
		{name: "a huge frozen file", file: "x.wire", write: gigabyte, want: "limit of 64 MiB"},
		{
			name:  "a long frozen name",
			file:  "x.wire",
			write: repeated("wirefreeze 1\npackage "+longName+"\n", "rpc S.G(M) returns (M)\n", 100_000, ""),
			want:  "limit of 1000 bytes",
		},
		{name: "a huge set", file: "x.binpb", write: gigabyte, want: "limit of 128 MiB"},
		{name: "a gzip bomb", file: "x.binpb.gz", write: bomb("", "\x00", 10_000), want: "limit of 128 MiB"},
		{name: "a bomb of files", file: "x.binpb.gz", write: bomb("", emptyFile, 20), want: "limit of 100000"},
		{
			name:  "a bomb of messages",
			file:  "x.binpb.gz",
			write: bomb(startOfHugeFile, emptyMessage, 64),
			want:  "limit of 16 MiB",
		},
		{name: "nested JSON", file: "x.json", write: repeated("", "[", million, ""), want: "max depth"},
		{name: "huge settings", file: "wirefreeze.yaml", write: gigabyte, want: "limit of 1 MiB"},
		{
			name:  "nested settings",
			file:  "wirefreeze.yaml",
			write: repeated("roots: ", "[", 500_000, ""),
			want:  "depth",
		},
		{name: "aliases", file: "buf.yaml", write: aliasBomb, want: "buf.yaml"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			dir := t.TempDir()
			if err := test.write(filepath.Join(dir, test.file)); err != nil {
				t.Fatal(err)
			}
			args := []string{"show", test.file}
			if strings.HasSuffix(test.file, ".yaml") {
				args = []string{"show"} // Settings are read without being named.
			}
			wantRefusal(t, dir, args, test.want)
		})
	}
}

// wantRefusal requires a short error with a text, and no crash. It logs what the run cost.
func wantRefusal(t *testing.T, dir string, args []string, want string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "wirefreeze", args...)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput() // Any error shows in the exit code.
	state := cmd.ProcessState
	if state.ExitCode() != 2 || !bytes.Contains(out, []byte(want)) {
		t.Errorf("exit code %d, want 2 and %q in: %.600s", state.ExitCode(), want, out)
	}
	if bytes.Contains(out, []byte("goroutine")) {
		t.Errorf("the command crashed: %.600s", out)
	}
	if len(out) > 10_000 {
		t.Errorf("the error has %d bytes: %.600s", len(out), out)
	}
	peakKiB := state.SysUsage().(*syscall.Rusage).Maxrss
	t.Logf("%v of processor time, at most %d MiB", state.UserTime()+state.SystemTime(), peakKiB/1024)
}

func TestALoopOfLinksIsHarmless(t *testing.T) {
	dir := sourceFolder(t, servedShop)
	for link, target := range map[string]string{"here": ".", "a": "b", "b": "a"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	wantRun(t, dir, 0, []string{"freeze"}, "2 rpcs, 3 messages")
}
