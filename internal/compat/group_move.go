package compat

import (
	"fmt"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// move is a sub-message of a message, and whether fields went into it or came out.
type move struct {
	owner      shape.Name
	subMessage string
	isInward   bool
}

// movedFields groups the fields that went into one sub-message, or came out of one.
func movedFields(findings []*Finding) []*Group {
	var groups []*Group
	for _, b := range bucketsBy(findings, moveBehind) {
		groups = append(groups, b.key.group(b.findings))
	}
	return groups
}

func moveBehind(f *Finding) (move, bool) {
	site := f.Site
	if f.Rule != FieldMoved || site.OldPath == nil {
		return move{}, false
	}
	m := move{owner: site.NewMessage.Name, isInward: site.OldField != nil}
	path := site.OldPath
	if m.isInward {
		path = site.NewPath
	}
	m.subMessage = pathText(path[:len(path)-1])
	return m, true
}

func (m move) group(members []*Finding) *Group {
	var names []string
	for _, f := range members {
		names = append(names, f.Subject.Short())
	}
	way := "out of"
	if m.isInward {
		way = "into"
	}
	return &Group{
		Kind: FieldsMoved, Subject: m.owner, Package: members[0].Package, Members: members,
		Title: fmt.Sprintf("had %s moved %s %s", briefList(names), way, m.subMessage),
		Advice: AdviceList{{
			Effect: "Each side looks for these values where the other does not put them.",
			Remedy: "Keep the old fields beside the new ones, and write and read both until no old peer is left.",
		}},
	}
}
