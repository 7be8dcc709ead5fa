//go:build linux

package load_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

var errFault = errors.New("the storage failed")

// snapshotWith has some files, and links whose targets cannot be read.
func snapshotWith(t *testing.T, files map[string]string, unreadableLinks ...string) *source.Snapshot {
	t.Helper()
	snapshot := source.NewSnapshot()
	for name, text := range files {
		if err := snapshot.Add(name, 0, func(int64) ([]byte, error) { return []byte(text), nil }); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range unreadableLinks {
		if err := snapshot.Add(name, fs.ModeSymlink, func(int64) ([]byte, error) { return nil, errFault }); err != nil {
			t.Fatal(err)
		}
	}
	return snapshot
}

func TestWhatCannotBeReadIsAnErrorWhereItCouldMatter(t *testing.T) {
	const plain = `message A {}`
	const importing = `import "dep/money.proto"; message A { optional dep.Money m = 1; }`
	const importingFromAnywhere = `import "money.proto"; message A { optional dep.Money m = 1; }`
	excluded := source.Selection{Exclude: []string{"dep"}}
	for _, test := range []struct {
		name, text, link string
		settings         load.Settings
		want             error
	}{
		{name: "among the inputs", text: plain, link: "dep", want: errFault},
		{name: "in a vendor folder", text: plain, link: "vendor/dep", want: errFault},
		{name: "excluded", text: plain, link: "dep", settings: load.Settings{Selection: excluded}},
		{name: "hidden", text: plain, link: ".dep"},
		{name: "hidden, with an absent import", text: importingFromAnywhere, link: ".dep", want: errFault},
		{
			name: "on the path of an import that may be absent", text: importing, link: "dep", want: errFault,
			settings: load.Settings{Selection: excluded, External: shape.Patterns{"dep.*"}},
		},
		{
			name: "an import root", text: plain, link: ".dep", want: errFault,
			settings: load.Settings{Selection: source.Selection{Include: []string{".dep"}}},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			loader := load.Loader{Settings: test.settings}
			files := snapshotWith(t, map[string]string{"a.proto": test.text}, test.link)
			if _, err := loader.LoadSnapshot(t.Context(), files); !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
		})
	}
}

func TestAnUnreadableFrozenFolderIsNotAnEmptyOne(t *testing.T) {
	files := snapshotWith(t, nil, "frozen")
	if _, err := load.ReadFrozenFolder(t.Context(), files, "", "frozen"); !errors.Is(err, errFault) {
		t.Errorf("got %v, want %v", err, errFault)
	}
	if names, err := load.FrozenFiles(files, "absent"); names != nil || err != nil {
		t.Errorf("an absent folder gives %q and %v", names, err)
	}
}

func TestADamagedImportMarkInAnImageIsRefused(t *testing.T) {
	field := func(number protowire.Number, value string) string {
		return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), value))
	}
	const cutShort = "\x08"
	file := field(1, "m.proto") + field(4, field(1, "M")) + field(8042, cutShort)
	dir := folderWith(t, map[string]string{"image.binpb": field(1, file)})
	if _, err := testkit.TryLoad(t, dir, "image.binpb"); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestNamesThatAreNotUTF8StayApartInARevision(t *testing.T) {
	dir := folderWith(t, map[string]string{"caf\xe8.proto": "message A {}", "caf\xe9.proto": "message B {}"})
	run(t, dir, "git", "init", "-q")
	run(t, dir, "git", "add", ".")
	run(t, dir, "git", "-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-qm", "first")
	wantSame(t, "the revision", testkit.Load(t, dir, "git:HEAD"), testkit.Load(t, dir))
}
