package lockfile

import (
	"path/filepath"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Salvage opens a folder in order to write it afresh, whatever state a merge
// has left it in. Its Contract has only the acceptances that can still be read.
// It refuses a file of a newer format, which holds what this one cannot.
// The caller must hold the Lock.
func Salvage(path string) (*Folder, error) {
	files, err := list(path)
	if err != nil {
		return nil, err
	}
	folder := &Folder{
		Path:     path,
		Contract: shape.NewContract(),
		files:    map[shape.Name]string{},
		texts:    Texts{},
		spares:   map[string]shape.Name{},
	}
	for _, file := range files.contractFiles() {
		text, err := textfile.Read(file, MaxFileSize)
		if err != nil {
			return nil, err
		}
		s, err := salvageSection(file, text)
		if err != nil {
			return nil, err
		}
		folder.Contract.Accepted = append(folder.Contract.Accepted, s.accepted...)
		if _, taken := folder.files[s.pkg]; taken {
			folder.spares[filepath.Base(file)] = s.pkg
		} else {
			folder.files[s.pkg] = filepath.Base(file)
			folder.texts[s.pkg] = strings.ReplaceAll(text, "\r\n", "\n")
		}
	}
	return folder, nil
}

// salvageSection reads only the version, the package and the acceptances of a file.
func salvageSection(file, text string) (*section, error) {
	s := &section{pkg: shape.Name(strings.TrimSuffix(filepath.Base(file), Extension))}
	pos := shape.Pos{File: file}
	for raw := range strings.Lines(text) {
		pos.Line++
		l := line{rest: strings.TrimSpace(raw), pos: pos, pkg: s.pkg}
		switch l.word() {
		case "wirefreeze":
			l.version()
			if l.err != nil {
				return nil, l.err
			}
		case "package":
			s.pkg = shape.Name(l.word())
		case "accepted":
			a := l.acceptance()
			if l.finish() == nil { // Without a damaged acceptance, its change has to be accepted again.
				s.accepted = append(s.accepted, a)
			}
		}
	}
	return s, nil
}

// IsFrozenText tells a frozen file from another with the same extension.
func IsFrozenText(data []byte) bool { return strings.HasPrefix(textfile.Decode(data), "wirefreeze ") }
