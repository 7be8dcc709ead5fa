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
		dir := filepath.Join(b.scratch, fmt.Sprint("corpus", i))
		if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
			return err
		}
		costs, err := b.measureCorpus(dir)
		if err != nil {
			return err
		}
		buf := costs[0]
		for j, command := range []string{"`buf breaking`", "`check --no-cache`", "`check`, one file edited"} {
			c := costs[j]
			timesFaster := buf.time.Seconds() / c.time.Seconds()
			fmt.Printf("| %s | %s | %.3f s | %.0f MiB | %.1f | %.3f |\n",
				filepath.Base(source), command, c.time.Seconds(), c.mib, timesFaster, c.mib/buf.mib)
		}
	}
	return nil
}

// measureCorpus returns the costs of buf, of a cold check and of a warm one.
func (b bench) measureCorpus(dir string) ([]cost, error) {
	image := filepath.Join(b.scratch, "image.binpb")
	_, buildErr := b.measure(dir, 0, "buf", "build", "--config", bufConfig, "-o", image)
	_, freezeErr := b.measure(dir, 0, b.wirefreeze, "freeze")
	file, text, editErr := fileToEdit(dir)
	if err := errors.Join(buildErr, freezeErr, editErr); err != nil {
		return nil, err
	}
	buf := func(int) (cost, error) {
		return b.measure(dir, 0, "buf", "breaking", "--config", bufConfig, "--against", image)
	}
	cold := func(int) (cost, error) { return b.measure(dir, 0, b.wirefreeze, "check", "--no-cache") }
	// The edit is a break that the cache has never seen, so the report is a full one.
	warm := func(round int) (cost, error) {
		if err := os.WriteFile(file, renumbered(text, 500_000+round), 0o666); err != nil {
			return cost{}, err
		}
		c, err := b.measure(dir, 1, b.wirefreeze, "check")
		return c, errors.Join(err, os.WriteFile(file, text, 0o666))
	}
	return b.inTurn(buf, cold, warm)
}

var firstField = regexp.MustCompile(`(?m)^ +string \w+ = 1\b`)

// renumbered returns text with another number for the first match of firstField.
func renumbered(text []byte, number int) []byte {
	end := firstField.FindIndex(text)[1]
	return fmt.Appendf(nil, "%s%d%s", text[:end-len("1")], number, text[end:])
}

// fileToEdit returns the last file that has a field to renumber.
func fileToEdit(dir string) (file string, text []byte, err error) {
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".proto") {
			return err
		}
		data, err := os.ReadFile(path)
		if firstField.Match(data) {
			file = path
			text = data
		}
		return err
	})
	if err == nil && file == "" {
		err = errors.New("no file has a string field with number 1")
	}
	return file, text, err
}
