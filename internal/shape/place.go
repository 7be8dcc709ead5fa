package shape

import (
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
	number, isField := fieldPart(part)
	return part == requestPart || part == responsePart || isField && n == FieldPlace(n.Holder(), number)
}

func fieldPart(part string) (number int32, isField bool) {
	parsed, err := strconv.ParseInt(part, 10, 32)
	return int32(parsed), err == nil && parsed > 0
}

// TypeAt returns the type in a place, and whether the contract has such a place.
func (c *Contract) TypeAt(place Name) (Type, bool) {
	holder, part, isPlace := strings.Cut(string(place), placeMark)
	if !isPlace {
		return Type{}, false
	}
	rpc, message := c.RPCs[Name(holder)], c.Messages[Name(holder)]
	number, isField := fieldPart(part)
	switch {
	case rpc != nil && part == requestPart:
		return Type{MessageKind, rpc.Request.Message}, true
	case rpc != nil && part == responsePart:
		return Type{MessageKind, rpc.Response.Message}, true
	case message != nil && isField && message.Field(number) != nil:
		return message.Field(number).Type, true
	}
	return Type{}, false
}
