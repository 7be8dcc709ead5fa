package cache_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/cache"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

type factsByFamily = map[shape.Family][]shape.Fact

// sample is a source file, with the facts that readers of families find in it.
type sample struct {
	text  string
	facts factsByFamily
}

func (s sample) reduce(name string, data []byte) (*parse.File, error) {
	file, err := load.ReduceFile(name, data)
	if err != nil {
		return nil, err
	}
	file.Facts = s.facts
	return file, nil
}

// throughAPack saves the samples in a pack, and returns what a second run
// decodes from it. Each file must equal the parser's.
func throughAPack(t *testing.T, samples map[string]sample) map[string]*parse.File {
	t.Helper()
	dir := t.TempDir()
	parsed := map[string]*parse.File{}
	cold := cache.Open(dir, "p", cache.MaxSize)
	for name, s := range samples {
		file, err := cold.Reduce(name, []byte(s.text), s.reduce)
		if err != nil {
			t.Fatal(err)
		}
		parsed[name] = file
	}
	cold.Save()

	refuse := func(string, []byte) (*parse.File, error) { return nil, errors.New("it is not in the pack") }
	decoded := map[string]*parse.File{}
	warm := cache.Open(dir, "p", cache.MaxSize)
	for name, s := range samples {
		file, err := warm.Reduce(name, []byte(s.text), refuse)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if !reflect.DeepEqual(file, parsed[name]) {
			t.Fatalf("the pack changes %s: see that parse/codec.go has every field", name)
		}
		decoded[name] = file
	}
	return decoded
}

// everyField has sources that between them set each field that a File can have.
var everyField = map[string]sample{
	"old.proto": {text: `
syntax = "proto2";
package shop;
import public "other.proto";
service Shop {
  rpc Put(stream Order) returns (Set) { option idempotency_level = IDEMPOTENT; }
  rpc Watch(Set) returns (stream Order);
}
message Order {
  required string id = 1 [json_name = "key", default = "none"];
  repeated int32 counts = 2 [packed = true];
  map<string, State> states = 3;
  oneof alone { int32 only = 40; }
  oneof pay { int32 cash = 4; group Card = 5 {} }
  reserved 6 to 7;
  reserved "note";
  extensions 100 to 200;
}
message Set {
  option message_set_wire_format = true;
  extensions 4 to max;
}
enum State {
  option allow_alias = true;
  LOST = -1;
  GONE = -1;
  reserved 5 to 6;
  reserved "OLD";
}
extend Order { optional bool gift = 100; }
`},
	"new.proto": {
		text: `edition = "2023"; message M {} enum E { ZERO = 0; }`,
		facts: factsByFamily{
			"colours": {factAt("new.proto", 1, "M", "red")},
			"sizes":   nil,
		},
	},
}

func TestThePackKeepsEveryFieldOfAFile(t *testing.T) {
	// Linking and freezing set these, so they are zero in every File.
	isSet := map[string]bool{"shape.Message.Origin": true, "shape.Enum.Origin": true, "shape.RPC.Stale": true}
	for _, file := range throughAPack(t, everyField) {
		noteFields(reflect.ValueOf(file), isSet)
	}
	for field, set := range isSet {
		if !set {
			t.Errorf("no source in everyField sets %s, so the codec could forget it", field)
		}
	}
}

// noteFields gives isSet an entry for each struct field that v leads to. The
// entry is true once the field has been seen with a value other than zero.
func noteFields(v reflect.Value, isSet map[string]bool) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		noteFields(v.Elem(), isSet)
	case reflect.Map, reflect.Slice, reflect.Array:
		for _, element := range v.Seq2() {
			noteFields(element, isSet)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			name := v.Type().String() + "." + field.Name
			isSet[name] = isSet[name] || !value.IsZero()
			noteFields(value, isSet)
		}
	default:
	}
}
