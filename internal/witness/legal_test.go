package witness_test

import (
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// retype turns the first field of each message into one that no reader of the old one can read.
func retype(c *shape.Contract) {
	for _, m := range c.Messages {
		if len(m.Fields) > 0 {
			f := &m.Fields[0]
			f.Type = shape.Type{Kind: shape.Bool}
			f.Default = ""
			f.Normalize()
		}
	}
}

func TestBreaksInUnusualFilesGetWitnesses(t *testing.T) {
	for _, path := range testkit.Testdata(t, "legal/*.proto") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			dir, name := filepath.Split(path)
			before := testkit.Load(t, dir, name)
			after := testkit.Load(t, dir, name)
			retype(after)
			findings := harmful(t, before, after, compat.AllEncodings()...)
			if len(findings) == 0 {
				t.Fatal("nothing is harmful")
			}
			for _, f := range findings {
				if _, err := proto.Marshal(f); err != nil || f.GetWitnesses() == nil {
					t.Errorf("no witness to send (error: %v): %v", err, f)
				}
			}
		})
	}
}
