package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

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
	if b.err != nil {
		return nil, b.err
	}
	if b.process == nil {
		process, err := startBatch(b.newCommand())
		if err != nil {
			b.err = &Error{message: fmt.Sprint("cannot run git: ", err)}
			return nil, b.err
		}
		b.process = process
	}
	data, err := b.process.read(object, limit)
	if err == nil {
		return data, nil
	}
	complaint := b.stop()
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, err // Skipping the content could take long, so the next read gets a new process.
	}
	b.err = &Error{message: fmt.Sprintf("git cannot read the object %.8s: %s", object, cmp.Or(complaint, err.Error()))}
	return nil, b.err
}

// stop ends the process, if there is one, and returns what it has complained of.
func (b *blobReader) stop() string {
	if b.process == nil {
		return ""
	}
	complaint := b.process.stop()
	b.process = nil
	return complaint
}

func (b *blobReader) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stop()
	b.err = fs.ErrClosed
}

// batchProcess is a running "git cat-file --batch".
type batchProcess struct {
	cmd    *exec.Cmd
	in     io.Writer
	out    *bufio.Reader
	stderr *strings.Builder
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
	stderr := &strings.Builder{}
	cmd.Stderr = stderr
	cmd.WaitDelay = time.Second // A fetch that git has started may outlive it, and keep stderr open.
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &batchProcess{cmd: cmd, in: in, out: bufio.NewReaderSize(out, 64<<10), stderr: stderr}, nil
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
	if header == object+" missing" {
		return nil, errors.New("it is missing; a partial clone needs its remote to fetch it")
	}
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

// stop kills the process, and returns its standard error. It only reads, so how
// it ends does not matter.
func (p *batchProcess) stop() string {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
	return oneLine(p.stderr.String())
}
