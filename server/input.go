package server

import (
	"context"
	"fmt"
	"slices"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/service/sandbox"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// input is a request that carries a schema.
type input interface {
	GetFiles() []*api.SourceFile
	GetDescriptorSet() []byte
	GetFrozenText() string
	GetExternal() []string
	GetExclude() []string
}

func partsGiven(in input) (count int) {
	for _, size := range []int{len(in.GetFiles()), len(in.GetDescriptorSet()), len(in.GetFrozenText())} {
		count += min(size, 1)
	}
	return count
}

// withInputs calls use with the shape of each input, once there is room for
// them. A shape has the memory that its text had, and no acceptances.
func (s *service) withInputs(ctx context.Context, inputs []input, use func([]*shape.Contract) error) error {
	texts, size := make([]string, len(inputs)), int64(0)
	for i, in := range inputs {
		var err error
		if texts[i], err = s.frozenText(ctx, in); err != nil {
			return err
		}
		if err := checkFacts(texts[i]); err != nil {
			return err
		}
		size += int64(len(texts[i]))
	}
	size = min(size, concurrentText)
	if err := s.inputBytes.Acquire(ctx, size); err != nil {
		return err
	}
	defer s.inputBytes.Release(size)
	shapes := make([]*shape.Contract, len(inputs))
	for i, text := range texts {
		c, err := lockfile.Parse("frozen_text", text)
		if err != nil {
			return err
		}
		if c.Empty() {
			return invalid("no definitions: the input has no message, enum or rpc")
		}
		if err := gate.RequireKnownFamilies(c); err != nil {
			return err
		}
		c.Accepted, shapes[i] = nil, c
	}
	return use(shapes)
}

func (s *service) withInput(ctx context.Context, in input, use func(*shape.Contract) error) error {
	return s.withInputs(ctx, []input{in}, func(shapes []*shape.Contract) error { return use(shapes[0]) })
}

// frozenText leaves whatever needs protocompile or a recursive decoder to a child.
func (s *service) frozenText(ctx context.Context, in input) (string, error) {
	switch {
	case partsGiven(in) != 1:
		return "", invalid("give exactly one of files, descriptorSet and frozenText")
	case len(in.GetFiles()) > maxFiles:
		return "", exhausted("%d files are more than the limit of %d", len(in.GetFiles()), maxFiles)
	case len(in.GetExternal())+len(in.GetExclude()) > maxPatterns:
		return "", exhausted("external and exclude have more than the limit of %d patterns", maxPatterns)
	case in.GetFrozenText() != "":
		return textfile.Decode([]byte(in.GetFrozenText())), nil
	}
	external, err := shape.ParsePatterns(in.GetExternal()...)
	if err != nil {
		return "", invalid("external: %v", err)
	}
	upload := sandbox.Upload{DescriptorSet: in.GetDescriptorSet(), External: external, Exclude: in.GetExclude()}
	for _, f := range in.GetFiles() {
		if err := checkLength("path", f.GetPath()); err != nil {
			return "", err
		}
		upload.Files = append(upload.Files, sandbox.File{Path: f.GetPath(), Text: f.GetText()})
	}
	return s.parsers.Reduce(ctx, upload)
}

// shapeOf returns the contract with a stored digest. It is shared, so it must
// not be changed.
func (s *service) shapeOf(ctx context.Context, digest string) (*shape.Contract, error) {
	return s.shapes.Get(digest, func() (*shape.Contract, int, error) {
		texts, err := s.store.Texts(ctx, digest)
		if err != nil {
			return nil, 0, err
		}
		size := 0
		for _, text := range texts {
			size += len(text)
		}
		c, err := texts.Contract(ctx)
		if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("the stored text %s cannot be read: %s", digest, err.Error()) // It is no fault of the caller's.
		}
		return c, size, err
	})
}

func checkLength(field string, texts ...string) error {
	if slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxTextLength }) {
		return invalid("%s: longer than the limit of %d bytes", field, maxTextLength)
	}
	return nil
}

func checkOrigin(o *api.Origin) error {
	return checkLength("origin", o.GetRepository(), o.GetCommit(), o.GetBranch(), o.GetCiUrl())
}
