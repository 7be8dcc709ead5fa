package compat

import (
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// afford counts some work against the allowance, and reports whether it may be done.
// That keeps matching linear: each type of one recursive schema can be paired with
// each of another. No real change comes near the allowance. Past it, what was not
// compared is taken to be harmful.
func (m *matching) afford(members int) bool {
	const floor, timesOver = 200_000, 10
	m.spent += members
	// Measuring the contracts takes a pass over both, so it waits until it matters.
	if m.spent > floor && m.allowance == 0 {
		m.allowance = floor + timesOver*(contractSize(m.old)+contractSize(m.new))
	}
	return !m.exhausted()
}

func (m *matching) exhausted() bool { return m.allowance > 0 && m.spent > m.allowance }

// size counts the two types and their members.
func (p *pair) size() int {
	if p.oldMessage != nil {
		return 2 + len(p.oldMessage.Fields) + len(p.newMessage.Fields)
	}
	return 2 + len(p.oldEnum.Values) + len(p.newEnum.Values)
}

// contractSize counts the types and their members.
func contractSize(c *shape.Contract) int {
	size := len(c.Messages) + len(c.Enums)
	for _, message := range c.Messages {
		size += len(message.Fields)
	}
	for _, enum := range c.Enums {
		size += len(enum.Values)
	}
	return size
}
