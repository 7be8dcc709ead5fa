package lockfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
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

// commit gives each named file its new text, or deletes it if that is empty.
func commit(folder string, changes map[string]string) error {
	if err := finishPending(folder); err != nil {
		return err
	}
	removeStaging(folder)
	if len(changes) == 0 {
		return nil
	}
	// Readers may be other users, so this is no private temporary folder.
	staging := filepath.Join(folder, stagingPrefix+rand.Text())
	if err := os.MkdirAll(staging, 0o777); err != nil {
		return err
	}
	defer removeStaging(folder)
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
		if err := putInPlace(filepath.Join(pending, name), filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return os.RemoveAll(pending)
}

// putInPlace carries out one pending change.
func putInPlace(pending, target string) error {
	info, err := os.Stat(pending)
	switch {
	case err != nil:
		return err
	case info.Size() == 0:
		return os.RemoveAll(target)
	}
	return os.Rename(pending, target)
}
