package lockfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// Lock makes the caller the only writer of a frozen folder, which need not exist.
// Call it before Open or Salvage, and unlock after Save. It waits for another
// writer until ctx is done. Readers need no lock.
//
// The lock is the operating system's, so it ends with the process however that
// ends. Unlocking removes the folders that Lock made, unless something was saved.
func Lock(ctx context.Context, folder string) (unlock func(), err error) {
	const pollInterval = 20 * time.Millisecond
	lock := &folderLock{folder: folder}
	for {
		locked, err := lock.try()
		if err != nil {
			lock.removeMadeFolders()
			return nil, err
		}
		if locked {
			return lock.release, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err() // The folder stays, since the other writer is using it.
		case <-time.After(pollInterval):
		}
	}
}

// Windows cannot lock a folder, so there a file in it is locked in its place.
const (
	needsLockFile = runtime.GOOS == "windows"
	lockFileName  = ".lock"
)

type folderLock struct {
	folder string
	// made has the folders that were made in order to have something to lock.
	made []string
	file *flock.Flock
}

// try reports false if it is worth trying again.
func (l *folderLock) try() (bool, error) {
	if err := l.makeFolder(); err != nil {
		return false, err
	}
	l.file = flock.New(l.folder, flock.SetFlag(os.O_RDONLY))
	if needsLockFile {
		l.file = flock.New(filepath.Join(l.folder, lockFileName))
	}
	locked, err := l.file.TryLock()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil // A writer that saved nothing has just removed the folder.
	case err != nil:
		return false, fmt.Errorf("cannot lock the frozen folder %s: %w", l.folder, err)
	case locked && !l.isStillInPlace():
		return false, l.file.Unlock()
	}
	return locked, nil
}

// isStillInPlace is false if the last writer removed what is locked between our
// opening it and locking it. Such a lock keeps nobody out.
func (l *folderLock) isStillInPlace() bool {
	locked, lockedErr := l.file.Stat()
	named, namedErr := os.Stat(l.file.Path())
	return lockedErr == nil && namedErr == nil && os.SameFile(locked, named)
}

func (l *folderLock) makeFolder() error {
	info, err := os.Stat(l.folder)
	switch {
	case err == nil && info.IsDir():
		return nil
	case err == nil:
		return unreadableFolder(&fs.PathError{Op: "open", Path: l.folder, Err: syscall.ENOTDIR})
	case !errors.Is(err, fs.ErrNotExist):
		return unreadableFolder(err)
	}
	l.made = append(l.made, absentFolders(l.folder)...)
	// MkdirAll fails if another writer makes a folder and removes it again during the call.
	const tries = 5
	for range tries {
		err = os.MkdirAll(l.folder, 0o777)
		if err == nil {
			return nil
		}
	}
	return unwritableFolder(err)
}

// absentFolders returns the folders on a path that do not exist, outermost first.
func absentFolders(path string) []string {
	var absent []string
	for dir := filepath.Clean(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		absent = slices.Insert(absent, 0, dir)
	}
	return absent
}

// release ignores errors: the lock ends with the process at the latest, and
// neither an empty folder nor a lock file is part of a contract.
func (l *folderLock) release() {
	if needsLockFile {
		// Windows removes no file that is open, so this never takes it from the next writer.
		_ = l.file.Unlock()
		_ = os.Remove(l.file.Path())
		l.removeMadeFolders()
		return
	}
	l.removeMadeFolders() // Once it is unlocked, the folder may be the next writer's.
	_ = l.file.Unlock()
}

func (l *folderLock) removeMadeFolders() {
	for _, dir := range slices.Backward(l.made) {
		_ = os.Remove(dir) // It fails, as it should, for a folder that has files.
	}
}
