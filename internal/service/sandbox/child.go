package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

const exitOutOfMemory = 9

// Serve is the whole life of a child: it answers jobs until its input ends,
// and ends the process if one passes its memory limit.
func Serve(in io.Reader, out io.Writer) error {
	// Ctrl-C reaches the whole process group, and the service still has calls to finish.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	debug.SetGCPercent(400)
	// Most files of an upload were in the one before it.
	files := load.Remembering(load.ReduceFile, 32*textfile.MiB)
	jobs := gob.NewDecoder(in)
	answers := gob.NewEncoder(out)
	for {
		var j job
		err := jobs.Decode(&j)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		stop := watchMemory(j.Memory)
		a := reduce(j.Upload, files)
		stop()
		if err := answers.Encode(a); err != nil {
			return err
		}
	}
}

// watchMemory ends the process if it uses more than limit. Unlike a resource
// limit, that works on every system.
func watchMemory(limit int64) (stop func()) {
	debug.SetMemoryLimit(limit * 3 / 4)
	ticker := time.NewTicker(5 * time.Millisecond)
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				if memoryInUse() > limit {
					os.Exit(exitOutOfMemory)
				}
			}
		}
	}()
	return func() {
		ticker.Stop()
		close(done)
	}
}

func memoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	total, released := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	return int64(total - released)
}

func reduce(upload Upload, files load.Reducer) answer {
	loader := load.Loader{Reduce: files}
	loader.Settings.External = upload.External
	loader.Settings.Exclude = upload.Exclude
	contract, err := compile(&loader, upload)
	if err != nil {
		return faultAnswer(err)
	}
	text := lockfile.FormatLocated(contract)
	if len(text) > lockfile.MaxFileSize {
		return faultAnswer(textfile.TooLarge("the frozen text of the upload", lockfile.MaxFileSize))
	}
	return answer{Text: text}
}

func faultAnswer(err error) answer {
	const mostLines = 20
	lines := strings.SplitN(err.Error(), "\n", mostLines+1)
	return answer{
		Fault:    strings.Join(lines[:min(len(lines), mostLines)], "\n"),
		TooLarge: errors.Is(err, textfile.ErrTooLarge),
	}
}

func compile(loader *load.Loader, upload Upload) (*shape.Contract, error) {
	ctx := context.Background() // The parent cancels by killing.
	if upload.Files == nil {
		return loader.LoadDescriptorSet(ctx, "descriptor_set", upload.DescriptorSet)
	}
	snapshot := source.NewSnapshot()
	for _, f := range upload.Files {
		name := path.Clean(f.Path)
		if !source.IsProto(name) && !slices.Contains([]string{"buf.yaml", "buf.work.yaml"}, path.Base(name)) {
			return nil, fmt.Errorf("%q: not a .proto file or a buf.yaml", f.Path)
		}
		if err := snapshot.Add(name, 0, func(int64) ([]byte, error) { return []byte(f.Text), nil }); err != nil {
			return nil, fmt.Errorf("%q: %w", f.Path, err)
		}
	}
	return loader.LoadSnapshot(ctx, snapshot)
}
