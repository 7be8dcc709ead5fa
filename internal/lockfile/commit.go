package lockfile

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A freeze can move memory from one package's file to another's, so its files
// must change together. They are written to a staging folder, which one rename
// turns into the pending folder: that is the commit. They then move into place
// one by one. If that is cut short, readers look through to the pending files,
// and the next freeze finishes the move. An empty pending file is a deletion.
const (
	stagingPrefix = ".staging-"
	pendingFolder = ".pending"
)

// currentFiles returns the paths that hold the folder's contract, in order.
func currentFiles(folder string) ([]string, error) {
	paths := map[string]string{}
	for _, dir := range []string{folder, filepath.Join(folder, pendingFolder)} {
		names, err := frozenFiles(dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			paths[name] = filepath.Join(dir, name)
			if dir != folder && isEmptyFile(paths[name]) {
				delete(paths, name)
			}
		}
	}
	return slices.Sorted(maps.Values(paths)), nil
}

func isEmptyFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == 0
}

// commit gives each named file its new text, or deletes it if that is empty.
func commit(folder string, changes map[string]string) error {
	if err := finishPending(folder); err != nil {
		return err
	}
	removeStaging(folder)
	if len(changes) == 0 {
		return nil
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	defer removeStaging(folder)
	staging, err := os.MkdirTemp(folder, stagingPrefix)
	if err != nil {
		return err
	}
	for name, text := range changes {
		if err := writeSynced(filepath.Join(staging, name), text); err != nil {
			return err
		}
	}
	if err := os.Rename(staging, filepath.Join(folder, pendingFolder)); err != nil {
		return err
	}
	return finishPending(folder)
}

// removeStaging clears away writes that were never committed. Readers ignore
// them, so a failure here harms nothing.
func removeStaging(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), stagingPrefix) {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name()))
		}
	}
}

func writeSynced(path, text string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}

func finishPending(folder string) error {
	pending := filepath.Join(folder, pendingFolder)
	names, err := frozenFiles(pending)
	if err != nil {
		return err
	}
	for _, name := range names {
		from, to := filepath.Join(pending, name), filepath.Join(folder, name)
		if isEmptyFile(from) {
			err = os.RemoveAll(to)
		} else {
			err = os.Rename(from, to)
		}
		if err != nil {
			return err
		}
	}
	return os.RemoveAll(pending)
}
