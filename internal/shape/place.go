package shape

import (
	"slices"
	"strconv"
	"strings"
)

// A place is where the bytes of a type travel: a field's number, or an rpc's payload.
// Its name is that of its holder and then the part, as in shop.Order@2 and
// shop.Shop.Get@response. No type can have such a name.
const (
	placeMark    = "@"
	requestPart  = "request"
	responsePart = "response"
)

// FieldPlace names the place of a message's field.
func FieldPlace(message Name, number int32) Name {
	return message + placeMark + Name(strconv.Itoa(int(number)))
}

// RequestPlace names the place of the rpc's request.
func (r *RPC) RequestPlace() Name { return r.Name + placeMark + requestPart }

// ResponsePlace names the place of the rpc's response.
func (r *RPC) ResponsePlace() Name { return r.Name + placeMark + responsePart }

// IsPlace reports whether n names a place.
func (n Name) IsPlace() bool { return strings.Contains(string(n), placeMark) }

// Holder returns the message or rpc of a place. Any other name is its own holder.
func (n Name) Holder() Name {
	holder, _, _ := strings.Cut(string(n), placeMark)
	return Name(holder)
}

// IsValidPlace reports whether all that follows the holder is spelled as a place's part is.
func (n Name) IsValidPlace() bool {
	_, part, _ := strings.Cut(string(n), placeMark)
	number, isField := n.fieldNumber()
	return part == requestPart || part == responsePart || isField && n == FieldPlace(n.Holder(), number)
}

func (n Name) fieldNumber() (number int32, isField bool) {
	_, part, _ := strings.Cut(string(n), placeMark)
	parsed, err := strconv.ParseInt(part, 10, 32)
	return int32(parsed), err == nil && parsed > 0
}

// WithHolder returns the name of the same part of another holder.
func (n Name) WithHolder(holder Name) Name { return holder + n[len(n.Holder()):] }

// FieldAt returns the field that a place names, or nil.
func (c *Contract) FieldAt(place Name) *Field {
	number, isField := place.fieldNumber()
	if message := c.Messages[place.Holder()]; message != nil && isField {
		return message.Field(number)
	}
	return nil
}

// TypeAt returns the type in a place, and whether the contract has such a place.
func (c *Contract) TypeAt(place Name) (Type, bool) {
	if !place.IsPlace() {
		return Type{}, false
	}
	field, rpc := c.FieldAt(place), c.RPCs[place.Holder()]
	switch {
	case field != nil:
		return field.Type, true
	case rpc != nil && place == rpc.RequestPlace():
		return Type{MessageKind, rpc.Request.Message}, true
	case rpc != nil && place == rpc.ResponsePlace():
		return Type{MessageKind, rpc.Response.Message}, true
	}
	return Type{}, false
}

// Places returns, in order, those that have a memory. Some may be retired.
func (c *Contract) Places() []Name {
	var places []Name
	for name := range c.Retired {
		if name.IsPlace() {
			places = append(places, name)
		}
	}
	slices.Sort(places)
	return places
}

// PlacesByType returns, for each message and enum, the places with a memory that hold it.
func (c *Contract) PlacesByType() map[Name][]Name {
	byType := map[Name][]Name{}
	for _, place := range c.Places() {
		if t, isLive := c.TypeAt(place); isLive && t.Name != "" {
			byType[t.Name] = append(byType[t.Name], place)
		}
	}
	return byType
}

// HasRetired reports whether a place's rpc, or the number of its field, is retired.
func (c *Contract) HasRetired(place Name) bool {
	holder := place.Holder()
	number, _ := place.fieldNumber()
	isItsField := func(f RetiredField) bool { return f.Number == number && !f.Except.Number }
	return c.RetiredRPCs[holder] != nil || slices.ContainsFunc(c.MemoryOf(holder).Fields, isItsField)
}
