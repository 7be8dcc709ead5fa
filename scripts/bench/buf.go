//go:build unix

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// bufConfig stands in for a project's own, whose dependencies would need a network.
const bufConfig = `{"version":"v2","breaking":{"use":["WIRE_JSON"]}}`

func (b bench) againstBuf(dirs []string) error {
	fmt.Println("| Corpus | Command | Wall time | Peak memory | Times faster | Share of buf's memory |")
	fmt.Println("| --- | --- | --- | --- | --- | --- |")
	for i, source := range dirs {
		dir, image := filepath.Join(b.scratch, fmt.Sprint("corpus", i)), filepath.Join(b.scratch, "image.binpb")
		if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
			return err
		}
		_, buildErr := b.measure(dir, 0, "buf", "build", "--config", bufConfig, "-o", image)
		_, freezeErr := b.measure(dir, 0, b.wirefreeze, "freeze")
		file, text, editErr := fileToEdit(dir)
		if err := errors.Join(buildErr, freezeErr, editErr); err != nil {
			return err
		}
		costs, err := b.inTurn(
			func(int) (cost, error) {
				return b.measure(dir, 0, "buf", "breaking", "--config", bufConfig, "--against", image)
			},
			func(int) (cost, error) { return b.measure(dir, 0, b.wirefreeze, "check", "--no-cache") },
			// The edit is a break that the cache has never seen, so the report is a full one.
			func(round int) (cost, error) {
				at := firstField.FindSubmatchIndex(text)
				if err := os.WriteFile(file, fmt.Appendf(nil, "%s%d%s", text[:at[2]], 500_000+round, text[at[3]:]), 0o666); err != nil {
					return cost{}, err
				}
				c, err := b.measure(dir, 1, b.wirefreeze, "check")
				return c, errors.Join(err, os.WriteFile(file, text, 0o666))
			},
		)
		if err != nil {
			return err
		}
		for j, name := range []string{"`buf breaking`", "`check --no-cache`", "`check`, one file edited"} {
			c, buf := costs[j], costs[0]
			fmt.Printf("| %s | %s | %.3f s | %.0f MiB | %.1f | %.3f |\n", filepath.Base(source), name, c.time.Seconds(), c.mib, buf.time.Seconds()/c.time.Seconds(), c.mib/buf.mib)
		}
	}
	return nil
}

var firstField = regexp.MustCompile(`(?m)^ +string \w+ = (1)\b`)

// fileToEdit returns the last file that has a field to renumber.
func fileToEdit(dir string) (file string, text []byte, err error) {
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".proto") {
			var data []byte
			if data, err = os.ReadFile(path); firstField.Match(data) {
				file, text = path, data
			}
		}
		return err
	})
	if err == nil && file == "" {
		err = errors.New("no file has a string field with number 1")
	}
	return file, text, err
}
