package lockfile

import (
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// RetiredLine is a line that remembers a field, a value or an rpc.
type RetiredLine struct {
	Package shape.Name
	Text    string
}

// RetiredLines returns the retired lines of the packages in a scope. It takes
// texts in any state, such as those with a merge conflict.
func (t Texts) RetiredLines(scope shape.Scope) map[RetiredLine]bool {
	lines := map[RetiredLine]bool{}
	for pkg, text := range t {
		if !scope.Has(pkg) {
			continue
		}
		for line := range strings.Lines(text) {
			if strings.HasPrefix(line, "retired") {
				lines[RetiredLine{pkg, strings.TrimSpace(line)}] = true
			}
		}
	}
	return lines
}
