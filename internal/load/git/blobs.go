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

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// blobReader reads the content of files through one git process, which it starts
// when the first is asked for. It is safe for concurrent use.
type blobReader struct {
	newCommand func() *exec.Cmd

	mu      sync.Mutex
	process *batchProcess
	// err ends all reading, since after a fault the place in git's output is unknown.
	err error
}

func newBlobReader(ctx context.Context, git runner) *blobReader {
	return &blobReader{newCommand: func() *exec.Cmd { return git.command(ctx, "cat-file", "--batch") }}
}

// read fails with textfile.ErrTooLarge for more than limit bytes.
func (b *blobReader) read(object string, limit int64) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.process == nil && b.err == nil {
		b.process, b.err = startBatch(b.newCommand())
	}
	if b.err == nil {
		data, err := b.process.read(object, limit)
		if err == nil {
			return data, nil
		}
		b.stop()
		if errors.Is(err, textfile.ErrTooLarge) {
			return nil, err // Skipping the content could take long, so the next read gets a new process.
		}
		b.err = err
	}
	return nil, fmt.Errorf("cannot read it from git: %w", b.err)
}

func (b *blobReader) stop() {
	if b.process != nil {
		b.process.stop()
		b.process = nil
	}
}

func (b *blobReader) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stop()
	b.err = fs.ErrClosed
}

// batchProcess is a running "git cat-file --batch".
type batchProcess struct {
	cmd *exec.Cmd
	in  io.Writer
	out *bufio.Reader
}

func startBatch(cmd *exec.Cmd) (*batchProcess, error) {
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &batchProcess{cmd: cmd, in: in, out: bufio.NewReaderSize(out, 64<<10)}, nil
}

func (p *batchProcess) read(object string, limit int64) ([]byte, error) {
	if _, err := io.WriteString(p.in, object+"\n"); err != nil {
		return nil, err
	}
	header, err := p.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	header = strings.TrimSpace(header)
	size, err := strconv.ParseInt(strings.TrimPrefix(header, object+" blob "), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("git answered %q", header)
	}
	if size > limit {
		return nil, textfile.ErrTooLarge
	}
	data := make([]byte, size+1) // A line break follows the content.
	if _, err := io.ReadFull(p.out, data); err != nil {
		return nil, err
	}
	return data[:size], nil
}

// stop kills the process. It only reads, so how it ends does not matter.
func (p *batchProcess) stop() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}
