package oracle_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Values of two different types are compared, in JSON, by what each side would
// write for them.

func hasOwnJSON(md protoreflect.MessageDescriptor) bool {
	return md.ParentFile().Package() == "google.protobuf" && md.Name() != "Empty"
}

func (j judge) jsonOf(p *peer, m protoreflect.Message) (tree any) {
	options := protojson.MarshalOptions{Resolver: p.types, AllowPartial: true, UseProtoNames: j.fieldNames}
	text, err := options.Marshal(m.Interface())
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err != nil || decoder.Decode(&tree) != nil {
		return fmt.Sprint("no JSON: ", m)
	}
	return tree
}

func (j judge) jsonOfValue(p *peer, fd protoreflect.FieldDescriptor, v protoreflect.Value) any {
	switch scalar := v.Interface().(type) {
	case protoreflect.Message:
		return j.jsonOf(p, scalar)
	case protoreflect.EnumNumber:
		e := p.enumModels[fd.Enum().FullName()]
		if e == nil {
			return nil // NullValue.
		}
		if i := slices.IndexFunc(e.values, func(v value) bool { return v.number == int32(scalar) }); i >= 0 {
			return either(e.values[i].jsonName != "", e.values[i].jsonName, e.values[i].name)
		}
	case []byte:
		return base64.StdEncoding.EncodeToString(scalar)
	case float32, float64:
		if name, special := map[string]string{"+Inf": "Infinity", "-Inf": "-Infinity"}[v.String()]; special {
			return name
		}
	}
	return v.String()
}

func (j judge) jsonOfField(p *peer, m protoreflect.Message, fd protoreflect.FieldDescriptor) any {
	switch {
	case fd.IsMap():
		object := map[string]any{}
		for key, v := range m.Get(fd).Map().Range {
			object[key.String()] = j.jsonOfValue(p, fd.MapValue(), v)
		}
		return object
	case fd.IsList():
		array := []any{}
		for _, v := range contents(m, fd) {
			array = append(array, j.jsonOfValue(p, fd, v))
		}
		return array
	}
	return j.jsonOfValue(p, fd, m.Get(fd))
}

// sameJSON takes a number or a bool for the same with quotes or without.
func sameJSON(a, b any) bool {
	switch was := a.(type) {
	case nil:
		return b == nil
	case []any:
		is, ok := b.([]any)
		return ok && slices.EqualFunc(was, is, sameJSON)
	case map[string]any:
		is, ok := b.(map[string]any)
		return ok && maps.EqualFunc(was, is, sameJSON)
	}
	was, is := fmt.Sprint(a), fmt.Sprint(b)
	x, okX := new(big.Rat).SetString(was)
	y, okY := new(big.Rat).SetString(is)
	return was == is || okX && okY && x.Cmp(y) == 0
}
