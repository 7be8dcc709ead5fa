//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func (b bench) scaling() error {
	fmt.Println("| Growth | Size | Time | At ten times | Ratio | Memory | At ten times | Ratio |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- | --- |")
	for i, g := range growths {
		var jobs []job
		for _, n := range []int{g.size, 10 * g.size} {
			dir := filepath.Join(b.scratch, fmt.Sprint("growth", i, "-", n))
			oldErr := writeSources(filepath.Join(dir, "old"), g.files(n, false))
			newErr := writeSources(filepath.Join(dir, "new"), g.files(n, true))
			if err := errors.Join(oldErr, newErr); err != nil {
				return err
			}
			jobs = append(jobs, func(int) (cost, error) {
				return b.measure(dir, g.exitCode, b.wirefreeze, "diff", "old", "new", "--no-cache")
			})
		}
		costs, err := b.inTurn(jobs...)
		if err != nil {
			return err
		}
		small, large := costs[0], costs[1]
		fmt.Printf("| %s | %d | %.2f s | %.2f s | %.1f | %.0f MiB | %.0f MiB | %.1f |\n",
			g.name, g.size,
			small.time.Seconds(), large.time.Seconds(), large.time.Seconds()/small.time.Seconds(),
			small.mib, large.mib, large.mib/small.mib)
	}
	return nil
}

func writeSources(dir string, files []string) error {
	const header = "syntax = \"proto3\";\npackage big;\n"
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for i, text := range files {
		path := filepath.Join(dir, fmt.Sprintf("f%d.proto", i))
		if err := os.WriteFile(path, []byte(header+text), 0o666); err != nil {
			return err
		}
	}
	return nil
}
