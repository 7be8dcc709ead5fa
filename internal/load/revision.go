package load

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load/git"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

const gitPrefix = "git:"

// revision loads git:REF or git:REF:PATH.
func (l *Loader) revision(ctx context.Context, input string) (*shape.Contract, error) {
	ref, dir, _ := strings.Cut(strings.TrimPrefix(input, gitPrefix), ":")
	if ref == "" || strings.HasPrefix(ref, "//") {
		return nil, fmt.Errorf("%s: write a revision of this repository as git:REF or git:REF:DIR", input)
	}
	repository, err := git.Open(ctx, string(l.Disk))
	if err != nil {
		return nil, err
	}
	defer repository.Close()
	commit, err := repository.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	files, err := repository.Snapshot(ctx, commit)
	if err != nil {
		return nil, err
	}
	var inputs []string
	if dir != "" {
		inputs = append(inputs, dir)
	}
	contract, err := l.LoadRevision(ctx, files, ref+":", inputs)
	if err != nil && !strings.Contains(err.Error(), ref+":") {
		err = fmt.Errorf("at %s: %w", ref, err)
	}
	return contract, err
}

// LoadRevision is Load within a commit's files, whose names get a label in
// positions. The commit's own wirefreeze.yaml says where its sources are.
func (l *Loader) LoadRevision(ctx context.Context, commit *source.Snapshot, label string, inputs []string) (*shape.Contract, error) {
	files := overlay{Snapshot: commit, disk: l.Disk}
	then := *l
	then.Settings.Declared = nil // Those are places in today's settings.
	own, err := l.ownSettings(commit, ".")
	if err != nil {
		return nil, err
	}
	if own != nil {
		then.Settings.Paths = nil
	}
	then.Settings.Paths = slices.DeleteFunc(slices.Clone(then.Settings.Paths), func(root string) bool { return !exists(commit, root) })
	then.Settings = then.Settings.with(own)
	// Dependencies are often kept out of git, and old ones are then past having.
	then.Settings.Include = slices.DeleteFunc(slices.Clone(then.Settings.Include), func(dir string) bool {
		if !exists(commit, dir) && exists(l.Disk, dir) {
			files.fromDisk = append(files.fromDisk, path.Clean(dir))
		}
		return !exists(files, dir)
	})
	contract, err := then.local(ctx, files, label, inputs)
	return then.nonEmpty(inputs, contract, err)
}

func exists(files source.FileSystem, name string) bool {
	_, err := files.Stat(name)
	return err == nil
}

// overlay is a commit with some folders from the disk.
type overlay struct {
	*source.Snapshot
	disk     source.Disk
	fromDisk []string
}

func (o overlay) holder(name string) source.FileSystem {
	name = path.Clean(name)
	if slices.ContainsFunc(o.fromDisk, func(dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }) {
		return o.disk
	}
	return o.Snapshot
}

func (o overlay) Stat(name string) (fs.FileInfo, error) { return o.holder(name).Stat(name) }

func (o overlay) ReadFile(name string, limit int64) ([]byte, error) {
	return o.holder(name).ReadFile(name, limit)
}
