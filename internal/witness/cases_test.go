package witness_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoregistry"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
	"github.com/wirefreeze/wirefreeze/internal/witness"
)

func harmful(t *testing.T, before, after *shape.Contract, encodings ...compat.Encoding) []*api.Finding {
	result := testkit.Compare(t, before, after)
	findings := testkit.Report(t, result, encodings, report.MaxWitnessed).GetFindings()
	return slices.DeleteFunc(findings, func(f *api.Finding) bool {
		return f.GetVerdict() == api.Verdict_VERDICT_SAFE
	})
}

// hasProperProof reports whether a finding has exactly one kind of proof, and
// no reason that stands for a fault in the search.
func hasProperProof(f *api.Finding) bool {
	reason := f.GetNoWitnessReason()
	kinds := 0
	for _, has := range []bool{f.GetWitnesses() != nil, f.GetCall() != nil, reason != ""} {
		if has {
			kinds++
		}
	}
	return kinds == 1 && reason != witness.Unexplained && !strings.Contains(reason, "cannot load")
}

// eachWitness also holds every harmful finding of a case to having a proof of
// exactly one kind, for each encoding by itself.
func eachWitness(t *testing.T, c testkit.Case, check func(w *api.Witness, writerDir, readerDir string)) {
	t.Helper()
	before, after := testkit.Load(t, c.Dir, "old"), testkit.Load(t, c.Dir, "new")
	testkit.AddCommonTypes(t, filepath.Join(c.Dir, "old"))
	testkit.AddCommonTypes(t, filepath.Join(c.Dir, "new"))
	for _, e := range compat.AllEncodings() {
		for _, f := range harmful(t, before, after, e) {
			if !hasProperProof(f) {
				t.Errorf("%s: no proper proof: %v", e, f)
			}
			for _, w := range f.GetWitnesses() {
				writer, reader := report.Sides(w.GetDirection())
				check(w, filepath.Join(c.Dir, writer), filepath.Join(c.Dir, reader))
			}
		}
	}
}

func TestWitnessesHoldAgainstTheSources(t *testing.T) {
	testkit.EachCase(t, func(t *testing.T, c testkit.Case) {
		compiled := map[string]*protoregistry.Files{}
		files := func(dir string) *protoregistry.Files {
			if compiled[dir] == nil {
				set, _ := testkit.Reference(t, dir, testkit.ProtoFiles(t, dir))
				linked, err := protodesc.NewFiles(set)
				if err != nil {
					t.Fatal(err)
				}
				compiled[dir] = linked
			}
			return compiled[dir]
		}
		eachWitness(t, c, func(w *api.Witness, writer, reader string) {
			testkit.CheckWitness(t, w, files(writer), files(reader))
		})
	})
}

var textToken = regexp.MustCompile(`"(\\.|[^"\\])*"|[{}]|[^\s:"{}]+`)

// protoc shows the bytes of an unknown field as a message wherever they parse as one.
var unknownContent = regexp.MustCompile(`\b(\d+)(: "(\\.|[^"\\])*"|:? \{[^{}]*\})`)

// tokens evens out how protoc and Go spell the text format.
func tokens(text string) []string {
	list := textToken.FindAllString(unknownContent.ReplaceAllString(text, "$1 bytes"), -1)
	for i, token := range list {
		if unquoted, err := strconv.Unquote(token); err == nil {
			list[i] = strconv.Quote(unquoted)
		} else if n, err := strconv.ParseUint(token, 0, 64); err == nil {
			list[i] = strconv.FormatUint(n, 10)
		} else if f, err := strconv.ParseFloat(token, 32); err == nil && strings.ContainsAny(token, ".e") {
			list[i] = strconv.FormatFloat(f, 'g', -1, 32)
		}
	}
	slices.Sort(list) // One prints fields by number, the other as declared.
	if slices.Contains(list, "key") {
		return slices.Compact(list) // protoc prints a map's entries as they came, repeats too.
	}
	return list
}

// sameText reports whether protoc's output says what a witness does.
func sameText(fromProtoc, fromWitness string) bool {
	return slices.Equal(tokens(fromProtoc), tokens(testkit.WitnessValue(fromWitness)))
}

func protocDecode(t *testing.T, dir, message string, payload []byte) (text string, refused bool) {
	t.Helper()
	args := append([]string{"--decode=" + message}, testkit.ProtoFiles(t, dir)...)
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "protoc", args...)
	cmd.Dir = dir
	cmd.Stdin = bytes.NewReader(payload)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	// The exit code cannot tell: it is 1 for any fault, and 0 if a required field is missing.
	said := stderr.String()
	refused = strings.Contains(said, "Failed to parse input") || strings.Contains(said, "missing required fields")
	if err != nil && !refused {
		t.Fatalf("protoc: %v\n%s", err, said)
	}
	return string(out), refused
}

func TestBinaryWitnessesHoldForProtoc(t *testing.T) {
	testkit.NeedProtoc(t)
	testkit.EachCase(t, func(t *testing.T, c testkit.Case) {
		eachWitness(t, c, func(w *api.Witness, writer, reader string) {
			if w.GetEncoding() != api.Encoding_ENCODING_BINARY {
				return
			}
			sent, refused := protocDecode(t, writer, w.GetMessageType(), w.GetPayload())
			if refused || !sameText(sent, w.GetWritten()) {
				t.Errorf("protoc says that the writer sent %q, but the witness is %v", sent, w)
			}
			read, refused := protocDecode(t, reader, w.GetReaderType(), w.GetPayload())
			if refused != w.GetRefused() || !refused && !sameText(read, w.GetRead()) {
				t.Errorf("protoc reads %q (refused: %v), but the witness is %v", read, refused, w)
			}
		})
	})
}
