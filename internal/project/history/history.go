// Package history learns from a repository's past what a contract would
// remember had it been frozen from the first commit on.
package history

import (
	"context"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/git"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Past is what the commits teach.
type Past struct {
	// Memory is the current shape, with all that was retired on the way to it.
	Memory *shape.Contract
	Reuses []Reuse
	// Skipped of the Commits had no sources that could be read.
	Commits, Skipped int
}

// Reuse is a number that was given a second meaning.
type Reuse struct {
	// Commit is empty for a change that is not committed.
	Commit string
	*compat.Finding
}

// Learn replays the commits that changed a .proto file, and then the current shape.
func Learn(ctx context.Context, loader load.Loader, paths []string, current *shape.Contract, progress func(done, total int)) (Past, error) {
	repository, err := git.Open(ctx, string(loader.Disk))
	if err != nil {
		return Past{}, err
	}
	defer repository.Close()
	commits, err := repository.Mainline(ctx)
	if err != nil {
		return Past{}, err
	}
	past := Past{Memory: shape.NewContract(), Commits: len(commits)}
	loader.Reduce = load.Remembering(load.ReduceFile, 256*textfile.MiB) // A commit changes few files.
	for i, commit := range commits {
		progress(i, len(commits))
		files, err := repository.Snapshot(ctx, commit)
		if err != nil {
			return Past{}, err
		}
		if then, err := loader.LoadRevision(ctx, files, "", paths); ctx.Err() != nil {
			return Past{}, ctx.Err()
		} else if err != nil {
			past.Skipped++
		} else {
			if err := past.step(ctx, commit, then); err != nil {
				return Past{}, err
			}
		}
	}
	if err := past.step(ctx, "", current); err != nil {
		return Past{}, err
	}
	return past, nil
}

func (p *Past) step(ctx context.Context, commit string, next *shape.Contract) error {
	result, err := compat.Compare(ctx, p.Memory, next, compat.Options{})
	if err != nil {
		return err
	}
	for _, f := range result.Findings {
		if f.ReusesNumber() {
			// The site would keep this commit's whole contract alive.
			p.Reuses = append(p.Reuses, Reuse{commit, &compat.Finding{Subject: f.Subject, Package: f.Package, Title: f.Title}})
		}
	}
	p.Memory = result.Next(nil)
	return nil
}
