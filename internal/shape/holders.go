package shape

import (
	"cmp"
	"slices"
)

// Holders returns the names that a number of a type has had, and for each
// whether it still has that number.
func (c *Contract) Holders(owner Name, number int32) map[string]bool {
	holders := map[string]bool{}
	if memory := c.Retired[owner]; memory != nil {
		for _, f := range withNumber(memory.Fields, number, func(f RetiredField) int32 { return f.Number }) {
			holders[f.Name] = false
		}
		for _, v := range withNumber(memory.Values, number, func(v RetiredValue) int32 { return v.Number }) {
			holders[v.Name] = false
		}
	}
	if m := c.Messages[owner]; m != nil && m.Field(number) != nil {
		holders[m.Field(number).Name] = true
	} else if e := c.Enums[owner]; e != nil && e.Value(number) != nil {
		for _, name := range e.Value(number).Names() {
			holders[name] = true
		}
	}
	return holders
}

// withNumber returns the elements with one number, of a list in order of number.
func withNumber[T any](list []T, number int32, numberOf func(T) int32) []T {
	start, _ := slices.BinarySearchFunc(list, number, func(e T, n int32) int { return cmp.Compare(numberOf(e), n) })
	end := start
	for end < len(list) && numberOf(list[end]) == number {
		end++
	}
	return list[start:end]
}

// NumbersUsed returns each number that a live or retired member of a type has, with repeats.
func (c *Contract) NumbersUsed(owner Name) []int32 {
	var numbers []int32
	if m := c.Messages[owner]; m != nil {
		for i := range m.Fields {
			numbers = append(numbers, m.Fields[i].Number)
		}
	}
	if e := c.Enums[owner]; e != nil {
		for i := range e.Values {
			numbers = append(numbers, e.Values[i].Number)
		}
	}
	if memory := c.Retired[owner]; memory != nil {
		for i := range memory.Fields {
			numbers = append(numbers, memory.Fields[i].Number)
		}
		for i := range memory.Values {
			numbers = append(numbers, memory.Values[i].Number)
		}
	}
	return numbers
}
