package gate

import (
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
)

// AddFamily makes a family known until the test ends. The test must not be parallel.
func AddFamily(t *testing.T, family compat.Family) {
	known := families
	families = append([]compat.Family{family}, known...)
	t.Cleanup(func() { families = known })
}
