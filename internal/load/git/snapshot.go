package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// Snapshot returns the files of a commit, seen from the repository's folder.
// They are read when they are asked for, until the repository is closed.
// Submodules are left out.
func (r *Repository) Snapshot(ctx context.Context, commit string) (*source.Snapshot, error) {
	listing, err := r.run(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	snapshot := source.NewSnapshot()
	snapshot.Dir = r.prefix
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		mode, object, isBlob := strings.Cut(about, " blob ")
		if !isBlob {
			continue
		}
		var kind fs.FileMode
		if mode == "120000" {
			kind = fs.ModeSymlink
		}
		// Git gives each path once and clean, so Add has nothing to refuse.
		_ = snapshot.Add(strings.ToValidUTF8(name, "\uFFFD"), kind, func(limit int64) ([]byte, error) { return r.blobs.read(object, limit) })
	}
	return snapshot, nil
}

// blobReader keeps one git process for all files.
type blobReader struct {
	mu  sync.Mutex
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
	// err sticks: after a fault the stream's place is unknown.
	err error
}

func (b *blobReader) read(object string, limit int64) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.in == nil && b.err == nil {
		in, inErr := b.cmd.StdinPipe()
		out, outErr := b.cmd.StdoutPipe()
		if b.err = errors.Join(inErr, outErr, b.cmd.Start()); b.err == nil {
			b.in, b.out = in, bufio.NewReaderSize(out, 64<<10)
		}
	}
	size := b.ask(object)
	var data []byte
	switch {
	case b.err != nil:
	case size > limit:
		// Skipping it could take long, so the next read gets a new process.
		b.stop()
		b.cmd, b.in = &exec.Cmd{Path: b.cmd.Path, Args: b.cmd.Args, Dir: b.cmd.Dir}, nil
		return nil, textfile.ErrTooLarge
	default:
		data = make([]byte, size+1) // A line break follows the content.
		_, b.err = io.ReadFull(b.out, data)
	}
	if b.err != nil {
		return nil, fmt.Errorf("cannot read it from git: %w", b.err)
	}
	return data[:size], nil
}

// ask returns the size of an object whose content comes next.
func (b *blobReader) ask(object string) (size int64) {
	var header string
	if b.err == nil {
		_, b.err = io.WriteString(b.in, object+"\n")
	}
	if b.err == nil {
		header, b.err = b.out.ReadString('\n')
	}
	if b.err == nil {
		if size, b.err = strconv.ParseInt(strings.TrimSpace(strings.TrimPrefix(header, object+" blob")), 10, 64); b.err != nil {
			b.err = fmt.Errorf("git answered %q", strings.TrimSpace(header))
		}
	}
	return size
}

func (b *blobReader) stop() {
	_, _ = b.cmd.Process.Kill(), b.cmd.Wait() // It only reads, so nothing is lost.
}

func (b *blobReader) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.in != nil {
		b.stop()
	}
	b.in, b.err = nil, fs.ErrClosed
}
