package html

import api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"

// membersShown is how many members of a group are listed in the open.
const membersShown = 8

// Member is a line in the list of a group's members.
type Member struct {
	*api.Finding
	// Text is the title without the group's package.
	Text string
}

// FirstMembers returns the members of a group that are always listed.
func (f Finding) FirstMembers() []Member { return f.lines(f.Members[:f.shownCount()]) }

// FurtherMembers returns those that follow FirstMembers.
func (f Finding) FurtherMembers() []Member { return f.lines(f.Members[f.shownCount():]) }

// FurtherCount is the number of FurtherMembers.
func (f Finding) FurtherCount() int { return len(f.Members) - f.shownCount() }

func (f Finding) shownCount() int { return min(membersShown, len(f.Members)) }

func (f Finding) lines(members []*api.Finding) []Member {
	lines := make([]Member, len(members))
	for i, m := range members {
		lines[i] = Member{Finding: m, Text: Clip(300, f.Local(m.GetTitle()))}
	}
	return lines
}
