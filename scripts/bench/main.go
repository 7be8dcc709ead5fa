//go:build unix

// Command bench measures wirefreeze as whole processes. docs/performance.md has
// its figures.
//
//	go run ./scripts/bench buf DIR...   against buf breaking, on each folder of sources
//	go run ./scripts/bench scaling      ten times the input, for each kind of growth
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 3, "take the median of this many runs")
	flag.Parse()
	if err := run(*runs, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(runs int, args []string) (err error) {
	scratch, err := os.MkdirTemp("", "wirefreeze-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	b := bench{runs: max(runs, 1), scratch: scratch, wirefreeze: filepath.Join(scratch, "wirefreeze")}
	const command = "github.com/wirefreeze/wirefreeze/cmd/wirefreeze"
	if _, err := b.measure(".", 0, "go", "build", "-o", b.wirefreeze, command); err != nil {
		return err
	}
	switch {
	case len(args) > 1 && args[0] == "buf":
		return b.againstBuf(args[1:])
	case len(args) == 1 && args[0] == "scaling":
		return b.scaling()
	}
	return errors.New("usage: bench [-runs N] buf DIR... | scaling")
}

type bench struct {
	runs                int
	scratch, wirefreeze string
}

// cost is a process's wall time and peak resident memory.
type cost struct {
	time time.Duration
	mib  float64
}

// measure refuses a run that did not end as it should: a quick failure is no result.
func (b bench) measure(dir string, exitCode int, program string, args ...string) (cost, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Stderr = os.Stderr
	cmd.Env = append(os.Environ(), "WIREFREEZE_CACHE="+filepath.Join(b.scratch, "cache"))
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != exitCode {
		return cost{}, errors.Join(fmt.Errorf("%v did not exit with %d", cmd.Args, exitCode), err)
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024 // It counts bytes.
	}
	return cost{time.Since(start), peak}, nil
}

// job is something to measure. It is told which round this is, from zero.
type job func(round int) (cost, error)

// inTurn runs each job once per round, so that a machine whose speed drifts
// treats them alike, and returns their medians.
func (b bench) inTurn(jobs ...job) ([]cost, error) {
	samples := make([][]cost, len(jobs))
	for round := range b.runs {
		for i, measure := range jobs {
			c, err := measure(round)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], c)
		}
	}
	medians := make([]cost, len(jobs))
	for i, list := range samples {
		slices.SortFunc(list, func(a, b cost) int { return cmp.Compare(a.time, b.time) })
		medians[i].time = list[len(list)/2].time
		slices.SortFunc(list, func(a, b cost) int { return cmp.Compare(a.mib, b.mib) })
		medians[i].mib = list[len(list)/2].mib
	}
	return medians, nil
}
