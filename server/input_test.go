package server_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

// startWithShop is for what the database has no part in.
func startWithShop(t *testing.T) *servicekit.Service {
	t.Helper()
	t.Parallel()
	s := servicekit.Start(t, servicekit.SQLite(t).Config())
	s.Freeze(t, "shop", orderFirst)
	return s
}

func TestFilesAndLocatedTextGiveOneReport(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		fromFiles := reportOn(t, s, "main", orderBroken)
		text := lockfile.FormatLocated(testkit.Compile(t, orderBroken))
		request := &api.CheckRequest{Contract: "shop", FrozenText: text}
		fromText := succeeds(s.Admin.Check(t.Context(), request))(t).GetReport()
		if placeOf(fromText.GetFindings()[0]) != "shop.proto:5:3" || !proto.Equal(fromFiles, fromText) {
			t.Errorf("files give %v, and text %v", fromFiles, fromText)
		}
	})
}

func TestADescriptorSetMatchesItsSource(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		source := filepath.Join(testkit.Root(), "contracts/wirefreeze/v1/report.proto")
		s.Freeze(t, "shop", string(succeeds(os.ReadFile(source))(t)))
		file := protodesc.ToFileDescriptorProto(api.File_wirefreeze_v1_report_proto)
		check := func(pack func([]byte) []byte) *api.Report {
			files := &descriptorpb.FileDescriptorSet{File: []*descriptorpb.FileDescriptorProto{file}}
			set := succeeds(proto.Marshal(files))(t)
			request := &api.CheckRequest{Contract: "shop", DescriptorSet: pack(set)}
			return succeeds(s.Admin.Check(t.Context(), request))(t).GetReport()
		}
		wantFindings(t, check(slices.Clone), passed)
		file.MessageType[0].Field[0].Number = proto.Int32(99)
		wantFindings(t, check(gzipped), failed, "field-renumbered fails")
	})
}

func TestExternalAndExcludeApplyToFiles(t *testing.T) {
	s := startWithShop(t)
	shop := strings.Replace(orderFirst, "}", "  xds.Far far = 4;\n}\nimport \"xds/far.proto\";", 1)
	files := servicekit.Files("-- shop.proto --\n" + shop +
		"-- tools/extra.proto --\nsyntax = \"proto3\"; message Extra {}\n")
	request := &api.CheckRequest{
		Contract: "shop",
		Files:    files,
		External: []string{"xds.*"},
		Exclude:  []string{"tools"},
	}
	reply := succeeds(s.Admin.Check(t.Context(), request))(t)
	wantFindings(t, reply.GetReport(), passed, "field-added")
}

func TestBadInputIsRefusedWithItsPlace(t *testing.T) {
	s := startWithShop(t)
	at := func(path string) []*api.SourceFile { return []*api.SourceFile{{Path: path, Text: orderFirst}} }
	for want, request := range map[string]*api.CheckRequest{
		"exactly one of":       {},
		"give exactly one":     {Files: at("a.proto"), FrozenText: orderText()},
		"shop.proto:4:":        {Files: servicekit.Files(orderWith("string id = "))},
		"shop.proto:5:3":       {Files: servicekit.Files(orderWith("string id = 1", "Absent a = 2"))},
		"no definitions":       {Files: servicekit.Files(`syntax = "proto3";`)},
		"has no message":       {FrozenText: "wirefreeze 1\npackage other.v1\n"},
		"frozen_text:4":        {FrozenText: orderText("field Order one")},
		"not a descriptor set": {DescriptorSet: []byte("text")},
		`"../a.proto"`:         {Files: at("../a.proto")},
		`"/a.proto"`:           {Files: at("/a.proto")},
		"not a .proto file":    {Files: at("a.txt")},
		"given twice":          {Files: append(at("a.proto"), at("./a.proto")...)},
		"external:":            {Files: at("a.proto"), External: []string{"["}},
		"line:":                {Files: at("a.proto"), Line: "a b"},
		"origin:":              {Files: at("a.proto"), Origin: &api.Origin{Branch: strings.Repeat("x", 1001)}},
		"NUL":                  {Files: at("a.proto"), Origin: &api.Origin{Branch: "\x00"}},
	} {
		request.Contract = "shop"
		wantCode(t, errorOf(s.Admin.Check(t.Context(), request)), connect.CodeInvalidArgument, want)
	}
}

func TestTextThatIsNotUTF8GetsAReport(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderWith("optional string id = 1"))
		for _, fact := range []string{`json="\xff\x00"`, `default="\xff\x00"`} {
			text := orderText(
				`#@ 1 1 "\xff\x00.proto"`,
				"field Order 1 id optional string "+fact,
				`reserved Order "\xff\x00"`,
			)
			reply := succeeds(s.Admin.Check(t.Context(), &api.CheckRequest{Contract: "shop", FrozenText: text}))(t)
			if reply.GetPassed() {
				t.Errorf("%s passed", fact)
			}
		}
	})
}

func TestImportsNeverReachTheDisk(t *testing.T) {
	s := startWithShop(t)
	dir := t.TempDir()
	absolute := filepath.Join(dir, "private.proto")
	err := os.WriteFile(absolute, []byte(`syntax = "proto3"; message Private { string code = 1; }`), 0o666)
	if err != nil {
		t.Fatal(err)
	}
	relative := succeeds(filepath.Rel(succeeds(os.Getwd())(t), absolute))(t)
	importing := func(path string) string {
		const source = `syntax = "proto3"; import %q; message Order { Private p = 1; }`
		return fmt.Sprintf("-- shop.proto --\n"+source+"\n", filepath.ToSlash(path))
	}
	bufYAML := fmt.Sprintf("-- buf.yaml --\nversion: v2\nmodules:\n  - path: .\n  - path: %q\n", filepath.Dir(relative))
	for _, sources := range []string{
		importing(absolute), importing(relative),
		importing("private.proto") + bufYAML,
		importing("private.proto") + fmt.Sprintf("-- buf.work.yaml --\nversion: v1\ndirectories: [., %q]\n", dir),
	} {
		wantCode(t, errorOf(tryCheck(t, s.Admin, "", sources)), connect.CodeInvalidArgument, "")
	}
}

func TestLimitsGiveResourceExhausted(t *testing.T) {
	s := startWithShop(t)
	const mib = 1 << 20
	manyFiles := func(count int) []*api.SourceFile { return slices.Repeat([]*api.SourceFile{{}}, count) }
	options := []connecthttp.Option{connecthttp.WithSendGzip(), connecthttp.WithProtoJSON(), connecthttp.WithGRPC()}
	for _, option := range options {
		c := servicekit.Dial(t, s.URL, servicekit.AdminToken, option)
		for want, request := range map[string]*api.CheckRequest{
			"10001 files":   {Files: manyFiles(10_001)},
			"100000 values": {Files: manyFiles(100_002)},
			"200 patterns":  {Files: manyFiles(1), External: make([]string, 201)},
		} {
			request.Contract = "shop"
			wantCode(t, errorOf(c.Check(t.Context(), request)), connect.CodeResourceExhausted, want)
		}
		_, err := c.Compare(t.Context(), &api.CompareRequest{Old: &api.Side{Files: manyFiles(100_002)}})
		wantCode(t, err, connect.CodeResourceExhausted, "100000 values")
		_, err = c.GetCheck(t.Context(), &api.GetCheckRequest{Id: strings.Repeat("x", 70_000)})
		wantCode(t, err, connect.CodeResourceExhausted, "65536")
	}

	// Gzip members that follow each other unpack as one.
	bomb := func(size int) []byte { return bytes.Repeat(gzipped(bytes.Repeat([]byte(" "), mib)), size) }
	for encoding, body := range map[string]string{"gzip": string(bomb(65)), "identity": strings.Repeat(" ", 64*mib+1)} {
		status, text := postJSON(t, s, "Check", body, "Content-Encoding", encoding)
		if status != http.StatusTooManyRequests || !strings.Contains(text, "resource_exhausted") {
			t.Errorf("%s: got %d %s", encoding, status, text)
		}
	}
	_, err := s.Admin.Check(t.Context(), &api.CheckRequest{Contract: "shop", DescriptorSet: bomb(129)})
	wantCode(t, err, connect.CodeResourceExhausted, "unpacked")
	_, err = tryCheck(t, s.Admin, "", strings.Repeat(" ", 16*mib+1))
	wantCode(t, err, connect.CodeResourceExhausted, "16 MiB")
	wantFindings(t, reportOn(t, s, "main", orderFirst), passed)
}

func TestSmallTextCannotGrowWithoutBound(t *testing.T) {
	s := startWithShop(t)
	for want, text := range map[string]string{
		"50 parts":      orderText("message " + strings.Repeat("A.", 50) + "A"),
		"500 bytes":     "wirefreeze 1\npackage " + strings.Repeat("a", 501) + "\nmessage A\n",
		"2000 bytes":    orderText(`#@ 1 1 "` + strings.Repeat("a", 2000) + `"`),
		"1000000 facts": orderText(strings.Repeat("reserved Order 1\n", 1_000_000)),
	} {
		_, err := s.Admin.Check(t.Context(), &api.CheckRequest{Contract: "shop", FrozenText: text})
		wantCode(t, err, connect.CodeResourceExhausted, want)
	}
	_, err := tryCheck(t, s.Admin, "", "package "+strings.Repeat("a.", 50)+"a; message A {}")
	wantCode(t, err, connect.CodeResourceExhausted, "50 parts")

	// Each finding names the rpcs that reach it.
	var rpcs, fields []string
	for i := range 25 {
		rpcs = append(rpcs, fmt.Sprintf("rpc %s.M%d(Order) returns (Order)", strings.Repeat("S", 490), i))
	}
	for i := range 6000 {
		fields = append(fields, fmt.Sprintf("field Order %[1]d f%[1]d bool", i+1))
	}
	_, err = s.Admin.Compare(t.Context(), &api.CompareRequest{
		Old: &api.Side{FrozenText: orderText(rpcs...)},
		New: &api.Side{FrozenText: orderText(append(rpcs, fields...)...)},
	})
	wantCode(t, err, connect.CodeResourceExhausted, "the report is larger")
}

func TestParsingHasLimitsOfTimeAndMemory(t *testing.T) {
	t.Parallel()
	var large strings.Builder
	for i := range 200_000 {
		fmt.Fprintf(&large, "message M%d { optional int32 a = 1; }\n", i)
	}
	config := servicekit.SQLite(t).Config()
	config.ParseMemory = 64 << 20
	s := servicekit.Start(t, config)
	s.Freeze(t, "shop", orderFirst)
	_, err := tryCheck(t, s.Admin, "", large.String())
	wantCode(t, err, connect.CodeResourceExhausted, "more memory than the limit of 64 MiB")
	wantFindings(t, reportOn(t, s, "main", orderFirst), passed)

	config.ParseMemory = 0
	config.ParseTime = time.Millisecond
	_, err = tryCheck(t, servicekit.Start(t, config).Admin, "", large.String())
	wantCode(t, err, connect.CodeResourceExhausted, "longer than the limit of 1ms")
}

// Each of these overflows the stack of protocompile's parser.
func TestParserCrashInputsFailAlone(t *testing.T) {
	const million = 1_000_000
	s := startWithShop(t)
	var hostile sync.WaitGroup
	for _, text := range []string{
		strings.Repeat("message M {", million) + strings.Repeat("}", million),
		strings.Repeat("{", million),
		"message M { " + strings.Repeat("repeated ", million) + "int32 a = 1; }",
		"option (o)" + strings.Repeat(".r", million) + " = 1;",
	} {
		hostile.Go(func() {
			_, err := tryCheck(t, s.Admin, "", "syntax = \"proto3\";\n"+text)
			wantCode(t, err, connect.CodeInvalidArgument, "shop.proto:2:")
		})
	}
	done := make(chan struct{})
	go func() {
		hostile.Wait()
		close(done)
	}()
	for waiting := true; waiting; {
		select {
		case <-done:
			waiting = false
		default:
		}
		if reply, err := tryCheck(t, s.Admin, "", orderFirst); !reply.GetPassed() {
			t.Errorf("another check gave %v: %v", reply, err)
		}
	}
}

// A proxy sends many callers' uploads over one HTTP/2 connection.
func TestWaitingUploadsDoNotStallTheirConnection(t *testing.T) {
	s := startWithShop(t)
	text := lockfile.FormatLocated(testkit.Compile(t, orderFirst)) + "# " + strings.Repeat("x", 1<<20)
	request := &api.CheckRequest{Contract: "shop", FrozenText: text}
	var calls sync.WaitGroup
	for range 48 {
		calls.Go(func() {
			if reply, err := s.Admin.Check(t.Context(), request); !reply.GetPassed() {
				t.Errorf("got %v: %v", reply, err)
			}
		})
	}
	calls.Wait()
}
