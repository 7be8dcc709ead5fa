package lockfile

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/parallel"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

const (
	// Extension ends the name of every frozen file.
	Extension = ".wire"
	// MaxFileSize is the limit on one frozen file.
	MaxFileSize = 64 * textfile.MiB
)

// Folder is a frozen contract on disk, one file per package.
type Folder struct {
	Path     string
	Contract *shape.Contract
	// files maps each package to the name of its file.
	files map[shape.Name]string
	// texts is set by Salvage, and has what each package's file holds.
	texts Texts
	// spares is set by Salvage, and has the package of each file beyond a package's first.
	spares map[string]shape.Name
}

// Open reads the contract in a folder, and writes nothing. A folder that is
// missing or has no frozen files holds the empty contract. During a freeze, the
// result is all of the old contract or all of the new.
func Open(ctx context.Context, path string) (*Folder, error) {
	return readSteadily(ctx, path, func(files []string) (*Folder, error) { return openFiles(ctx, path, files) })
}

func openFiles(ctx context.Context, path string, files []string) (*Folder, error) {
	sections, err := readSections(ctx, files, func(file string) (string, []byte, error) {
		data, err := textfile.ReadBytes(file, MaxFileSize)
		return file, data, err
	})
	if err != nil {
		return nil, err
	}
	folder := &Folder{Path: path, files: map[shape.Name]string{}}
	for i, s := range sections {
		folder.files[s.pkg] = filepath.Base(files[i])
	}
	folder.Contract, err = assemble(sections)
	if err != nil {
		return nil, err
	}
	return folder, nil
}

// FileReader returns a file's content, and the name to give it in positions.
// The caller reuses the content's memory.
type FileReader func(file string) (place string, data []byte, err error)

// ReadFiles is Open for a folder that is not on disk.
func ReadFiles(ctx context.Context, files []string, read FileReader) (*shape.Contract, error) {
	sections, err := readSections(ctx, files, read)
	if err != nil {
		return nil, err
	}
	return assemble(sections)
}

func readSections(ctx context.Context, files []string, read FileReader) ([]*section, error) {
	sections, errs := parallel.Map(ctx, files, func(file string) (*section, error) {
		place, data, err := read(file)
		if err != nil {
			return nil, err
		}
		defer textfile.Recycle(data)
		sections, err := parseSections(place, textfile.Decode(data))
		if err != nil {
			return nil, err
		}
		if len(sections) > 1 {
			return nil, shape.Errorf(sections[1].pos, "a file in the frozen folder holds one package")
		}
		return sections[0], nil
	})
	if errs != nil {
		return nil, errs[0]
	}
	return sections, nil
}

// Exists reports whether the folder has any frozen file.
func (f *Folder) Exists() bool { return len(f.files) > 0 }

// Texts returns the frozen text of each package. That of a salvaged folder may be damaged.
func (f *Folder) Texts() Texts {
	if f.texts != nil {
		return f.texts
	}
	return Format(f.Contract)
}

// Save writes the packages of next that are in scope and differ from the
// folder's, and returns how many files that changed. It is all or nothing.
// The caller must have held the Lock since before it opened the folder.
func (f *Folder) Save(next *shape.Contract, scope shape.Scope) (int, error) {
	after := Format(next)
	before := f.Texts()
	taken := map[string]bool{}
	changes := map[string]string{}
	for file, pkg := range f.spares {
		if scope.Has(pkg) {
			changes[file] = ""
		}
	}
	for pkg, file := range f.files {
		taken[strings.ToLower(file)] = true
		if scope.Has(pkg) && after[pkg] == "" {
			changes[file] = ""
		}
	}
	for _, pkg := range slices.Sorted(maps.Keys(after)) {
		if !scope.Has(pkg) || after[pkg] == before[pkg] {
			continue
		}
		file := f.files[pkg]
		if file == "" {
			file = freeFileName(pkg, taken)
			taken[strings.ToLower(file)] = true
		}
		changes[file] = after[pkg]
	}
	if err := commit(f.Path, changes); err != nil {
		return 0, unwritableFolder(err)
	}
	return len(changes), nil
}

// freeFileName keeps packages apart on file systems that ignore letter case.
func freeFileName(pkg shape.Name, taken map[string]bool) string {
	stem := string(pkg)
	if pkg == "" {
		stem = "no-package" // No package name has a hyphen.
	}
	if taken[strings.ToLower(stem+Extension)] {
		digest := sha256.Sum256([]byte(pkg))
		stem = fmt.Sprintf("%s-%x", stem, digest[:4])
	}
	return stem + Extension
}

// IsFileName reports whether a file with this name counts in a frozen folder.
func IsFileName(name string) bool {
	return strings.HasSuffix(name, Extension) && !strings.HasPrefix(name, ".")
}

// MarksFolder reports whether an entry with this name shows that its folder has a
// contract. While a first freeze moves its files into place, all may be pending.
func MarksFolder(name string) bool { return IsFileName(name) || name == pendingFolder }

// frozenFiles returns the names of the frozen files in a folder, which need not exist.
func frozenFiles(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, unreadableFolder(err)
	}
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); IsFileName(name) {
			names = append(names, name)
		}
	}
	return names, nil
}

func unreadableFolder(err error) error { return fmt.Errorf("cannot read the frozen folder: %w", err) }

func unwritableFolder(err error) error {
	return fmt.Errorf("cannot write the frozen contract: %w", err)
}

// FileName returns the usual name of a package's frozen file.
func FileName(pkg shape.Name) string { return freeFileName(pkg, nil) }
